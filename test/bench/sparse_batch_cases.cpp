#include <clsolve/clsolve.hpp>

#include "bench/contest.hpp"
#include "bench/sparse_work.hpp"

#include <omp.h>
#include <deque>
#include <fstream>
#include <set>

#ifdef CLSOLVE_PEER_KLU
#include <klu.h>
#endif

// Sparse systems with one pattern: in a batch, and one after another.

namespace clsolve::bench {
namespace {

namespace fs = std::filesystem;

struct sequence {
  std::int64_t rows() const { return first.rows(); }
  std::int64_t entries() const { return std::ssize(first.values()); }
  std::int64_t count() const { return std::ssize(b) / rows(); }

  /// It checks the first member and the last that is known to be regular.
  bool is_solved_by(const std::vector<double>& x) const {
    const auto solves = [&](std::int64_t k) {
      const auto part = [&](const std::vector<double>& all, std::int64_t size) {
        return std::vector(all.begin() + k * size, all.begin() + (k + 1) * size);
      };
      return sparse_work(host_matrix<double>::csr(rows(), rows(), first.offsets(), first.columns(),
                                                  part(values, entries())),
                         part(b, rows()))
          .is_solved_by(part(x, rows()));
    };
    return x.size() == b.size() && solves(0) && solves(last_regular);
  }

  std::string name;
  host_matrix<double> first;
  std::vector<double> values = {};
  std::vector<double> b = {};
  std::int64_t last_regular = 0;
};

/// A file that tools/grids.py wrote.
shared<sequence> read_sequence(const context& ctx, const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  file.exceptions(std::ios::failbit);
  const auto append = [&]<class T>(std::vector<T>& to, std::int64_t count) {
    to.resize(to.size() + static_cast<std::size_t>(count));
    file.read(reinterpret_cast<char*>(to.data() + to.size() - count),
              count * std::int64_t{sizeof(T)});
  };
  std::vector<std::int32_t> sizes;
  std::vector<std::int32_t> offsets;
  std::vector<std::int32_t> columns;
  append(sizes, 3);
  append(offsets, sizes[0] + 1);
  append(columns, sizes[1]);
  const auto made = std::make_shared<sequence>(path.stem());
  for (int k = 0; k < sizes[2]; ++k) {
    append(made->values, sizes[1]);
    append(made->b, sizes[0]);
  }
  made->first = host_matrix<double>::csr(sizes[0], sizes[0], offsets, columns,
                                         {made->values.begin(), made->values.begin() + sizes[1]});
  std::vector<double> x;
  const auto report = sparse_batch<double>(ctx, made->first).solve(made->values, made->b, x);
  for (int k = 0; k < sizes[2]; ++k)
    if (report.outcome(k) == solve_outcome::converged) made->last_regular = k;
  return made;
}

std::vector<shared<sequence>> sequences_on_file(const context& ctx, bool are_outages) {
  std::set<fs::path> paths;
  if (const char* root = std::getenv("CLSOLVE_PROBLEMS"))
    paths.insert(fs::directory_iterator(root), {});
  std::vector<shared<sequence>> all;
  for (const fs::path& path : paths)
    if (path.extension() == ".seq" && path.filename().string().starts_with("n1") == are_outages)
      all.push_back(read_sequence(ctx, path));
  return all;
}

/// Five points on 5 by 10, each of whose entries is changed by up to a tenth.
shared<sequence> small_grids(int count) {
  std::vector<triplet<double>> entries;
  problems::poisson2d<double>(10).for_each([&](std::int64_t i, std::int64_t j, double value) {
    if (i < 50 && j < 50) entries.push_back({static_cast<int>(i), static_cast<int>(j), value});
  });
  const auto made =
      std::make_shared<sequence>("50 rows", host_matrix<double>::sparse(50, 50, entries));
  problems::random_source random(1);
  for (int k = 0; k < count; ++k)
    for (const double value : made->first.values())
      made->values.push_back(value * random.uniform(1, 1.1));
  made->b = random.vector<double>(std::int64_t{50} * count);
  made->last_regular = count - 1;
  return made;
}

entrant checked(const shared<sequence>& work, const std::string& settings,
                const std::function<void(std::vector<double>&)>& solve) {
  const auto x = std::make_shared<std::vector<double>>();
  return {settings, [=] { *x = work->b; }, [=] { solve(*x); },
          [=] { return work->is_solved_by(*x); }};
}

#ifdef CLSOLVE_PEER_KLU
/// It takes the rows for columns, and so solves with the transpose.
class klu_factors {
 public:
  explicit klu_factors(const host_matrix<double>& a)
      : offsets_(a.offsets()), columns_(a.columns()), rows_(static_cast<int>(a.rows())) {
    klu_defaults(&common_);
    symbolic_ = klu_analyze(rows_, offsets_.data(), columns_.data(), &common_);
    numeric_ = klu_factor(offsets_.data(), columns_.data(), const_cast<double*>(a.values().data()),
                          symbolic_, &common_);
  }
  klu_factors(const klu_factors&) = delete;
  klu_factors& operator=(const klu_factors&) = delete;
  ~klu_factors() {
    klu_free_numeric(&numeric_, &common_);
    klu_free_symbolic(&symbolic_, &common_);
  }

  void solve(const double* values, double* x) {
    if (klu_refactor(offsets_.data(), columns_.data(), const_cast<double*>(values), symbolic_,
                     numeric_, &common_) != 0)
      klu_tsolve(symbolic_, numeric_, rows_, 1, x, &common_);
  }

 private:
  std::vector<int> offsets_;
  std::vector<int> columns_;
  int rows_;
  klu_common common_{};
  klu_symbolic* symbolic_ = nullptr;
  klu_numeric* numeric_ = nullptr;
};

peer klu(const shared<sequence>& work, int threads) {
  const auto factors = std::make_shared<std::deque<klu_factors>>();
  for (int k = 0; k < threads; ++k) factors->emplace_back(work->first);
  const auto solve = [=](std::vector<double>& x) {
#pragma omp parallel for num_threads(threads)
    for (std::int64_t k = 0; k < work->count(); ++k)
      (*factors)[omp_get_thread_num()].solve(&work->values[k * work->entries()],
                                             &x[k * work->rows()]);
  };
  return {"klu", {checked(work, threads == 1 ? "one thread" : "OpenMP", solve)}};
}
#else
peer klu(const shared<sequence>& /*work*/, int /*threads*/) { return {"klu", {}}; }
#endif

contest in_a_batch(const context& ctx, const shared<sequence>& work) {
  const sparse_batch<double> batch(ctx, work->first);
  const auto solve = [=](std::vector<double>& x) { (void)batch.solve(work->values, work->b, x); };
  return {checked(work, work->name, solve), {klu(work, omp_get_max_threads())}};
}

contest outages(const context& ctx, int /*size*/) {
  contest all;
  for (const shared<sequence>& work : sequences_on_file(ctx, true))
    all.parts.push_back(in_a_batch(ctx, work));
  return all;
}

template <int Count>
contest many_small(const context& ctx, int /*size*/) {
  return in_a_batch(ctx, small_grids(Count));
}

contest one_at_a_time(const context& ctx, int /*size*/) {
  contest all;
  for (const shared<sequence>& work : sequences_on_file(ctx, false)) {
    const auto s = std::make_shared<solver<double>>(ctx, work->first);
    const auto solve = [=](std::vector<double>& x) {
      for (std::int64_t k = 0; k < work->count(); ++k) {
        const auto values = work->values.begin() + k * work->entries();
        s->refresh_values(std::vector(values, values + work->entries()));
        (void)s->solve_columns(&work->b[k * work->rows()], &x[k * work->rows()], work->rows(), 1);
      }
    };
    all.parts.push_back({checked(work, work->name, solve), {klu(work, 1)}});
  }
  return all;
}

}  // namespace

std::vector<bench_case> sparse_batch_cases() {
  return {{"sparse-batch", 0, many_small<100000>, sized_by::nothing},
          {"sparse-batch-tenth", 0, many_small<10000>, sized_by::nothing},
          {"sparse-outages", 0, outages, sized_by::nothing, counting::none},
          {"sparse-sequence", 0, one_at_a_time, sized_by::nothing, counting::none}};
}

}  // namespace clsolve::bench
