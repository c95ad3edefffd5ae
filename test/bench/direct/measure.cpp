#include <clsolve/matrix_market.hpp>

#include "bench/direct/contender.hpp"
#include "bench/named_problem.hpp"
#include "problems/problems.hpp"
#include "problems/residual.hpp"

#include <malloc.h>

#include <filesystem>
#include <fstream>
#include <map>

namespace clsolve::bench {
namespace {

template <class T>
direct_problem<T> classified(host_matrix<T> a) {
  std::vector<triplet<T>> difference;
  std::vector<triplet<T>> upper;
  std::int64_t positive = 0;
  a.for_each([&](std::int64_t row, std::int64_t column, const T& value) {
    const auto i = static_cast<std::int32_t>(row);
    const auto j = static_cast<std::int32_t>(column);
    difference.insert(difference.end(), {{i, j, value}, {j, i, -value}});
    upper.push_back({std::min(i, j), std::max(i, j), j >= i ? value : T()});
    positive += i == j && std::is_floating_point_v<T> && std::real(value) > 0 ? 1 : 0;
  });
  const std::int64_t n = a.rows();
  if (problems::largest(host_matrix<T>::sparse(n, n, difference).values()) >
      1e-14 * problems::largest(a.values()))
    return {a, factorization::lu, a};
  for (std::int32_t i = 0; i < n; ++i) upper.push_back({i, i, T()});
  return {std::move(a), positive == n ? factorization::cholesky : factorization::ldl,
          host_matrix<T>::sparse(n, n, upper)};
}

/// A line of /proc/self/status, in bytes.
double memory_figure(const std::string& name) {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != name) continue;
  double kib = 0;
  status >> kib;
  return 1024 * kib;
}

template <class T>
void require_solution(const host_matrix<T>& a, const std::vector<T>& x, const std::vector<T>& b,
                      double limit) {
  const double error = problems::accuracy_of(a, std::vector(x.end() - a.rows(), x.end()),
                                             std::vector(b.end() - a.rows(), b.end()))
                           .backward_error;
  if (error > limit || std::isnan(error))
    throw std::runtime_error("the backward error is " + std::to_string(error / limit) +
                             " times its limit");
}

/// A cut through the mesh: up to 1,000 unknowns of the middle level of a search from the first.
template <class T>
std::vector<std::int32_t> cut_through(const host_matrix<T>& a) {
  std::vector<std::int32_t> level{0};
  std::vector<char> seen(static_cast<std::size_t>(a.rows()));
  seen[0] = 1;
  for (std::int64_t reached = 1; 2 * reached < a.rows(); reached += std::ssize(level)) {
    std::vector<std::int32_t> next;
    for (const std::int32_t i : level)
      for (std::int32_t e = a.offsets().begin()[i]; e < a.offsets().begin()[i + 1]; ++e)
        if (std::exchange(seen.begin()[a.columns().begin()[e]], 1) == 0)
          next.push_back(a.columns().begin()[e]);
    if (next.empty()) break;
    level = std::move(next);
  }
  level.resize(std::min<std::size_t>(level.size(), 1000));
  std::ranges::sort(level);
  return level;
}

/// S must take the kept part of a column of the inverse to a unit vector.
template <class T>
double time_complement(contender<T>& factors, const direct_problem<T>& p, int rounds) {
  const std::vector<std::int32_t> kept = cut_through(p.a);
  std::vector<T> s;
  double best = HUGE_VAL;
  for (int round = 0; round < std::max(rounds, 2); ++round)
    best = std::min(best, seconds_of([&] { s = factors.complement(kept); }));
  if (s.empty()) return HUGE_VAL;
  std::vector<T> x(static_cast<std::size_t>(p.a.rows()));
  x.begin()[kept[0]] = 1;
  factors.solve(std::vector(x), x);
  T sum = -1;
  double terms = 0;
  for (std::size_t j = 0; j < kept.size(); ++j) {
    sum += s[j] * x.begin()[kept[j]];
    terms += std::abs(s[j] * x.begin()[kept[j]]);
  }
  if (!(std::abs(sum) < 1e-6 * terms)) throw std::runtime_error("the Schur complement is wrong");
  return best;
}

/// `b` may be empty.
template <class T>
direct_measures measure_on(host_matrix<T> a, std::vector<T> b, amg_options hints,
                           const std::string& library, int setting, const direct_terms& terms) {
  const std::map<std::string, contender_ref<T> (*)(const direct_problem<T>&, int)> makers{
      {"clsolve", make_clsolve<T>},      {"clsolve-double", make_clsolve<T>},
      {"clsolve-auto", make_clsolve<T>}, {"cholmod", make_cholmod<T>},
      {"umfpack", make_umfpack<T>},      {"mumps", make_mumps<T>},
      {"pardiso", make_pardiso<T>}};
  const auto make = makers.at(library);
  direct_problem<T> p = classified(std::move(a));
  p.hints = std::move(hints);
  problems::random_source random(1);
  {
    // This loads the library and starts its threads.
    direct_problem<T> small = classified(problems::poisson3d<T>(14));
    small.kind = p.kind;
    if (p.kind == factorization::lu) small.part = small.a;
    const contender_ref<T> warm = make(small, setting);
    if (!warm) return no_measures;
    std::vector<T> x = random.vector<T>(small.a.rows());
    warm->solve(std::vector(x), x);
  }

  direct_measures best = no_measures;
  const auto least_of = [&](std::size_t which, const auto& work) {
    best.at(which) = std::min(best.at(which), seconds_of(work));
  };
  const bool may_iterate = library == "clsolve-auto";
  double limit = library.starts_with("clsolve") ? 1e-14 : 1e-10;
  if (may_iterate) limit = 1e-8;
  const auto n = static_cast<std::size_t>(p.a.rows());
  if (b.empty()) b = random.vector<T>(p.a.rows());
  std::vector<T> x(n);
  contender_ref<T> factors;
  // The first round may also build kernels.
  for (int round = 0; round <= terms.rounds; ++round) {
    factors.reset();
    malloc_trim(0);
    std::ofstream("/proc/self/clear_refs") << 5;
    const double before = memory_figure("VmRSS:");
    least_of(figure::to_x, [&] { (factors = make(p, setting))->solve(b, x); });
    best[figure::megabytes] = (memory_figure("VmHWM:") - before) / 1e6;
    require_solution(p.a, x, b, limit);
  }
  // It would start from its last x.
  if (may_iterate) return best;
  for (int round = 0; round < terms.rounds; ++round)
    least_of(figure::again, [&] { factors->factor_again(), factors->solve(b, x); });

  b = random.vector<T>(terms.columns * p.a.rows());
  x.assign(b.size(), T());
  for (const std::size_t which : {figure::columns, figure::units}) {
    for (int round = 0; round <= terms.rounds && !b.empty(); ++round)
      least_of(which, [&] { factors->solve(b, x); });
    if (!b.empty()) require_solution(p.a, x, b, limit);
    std::ranges::fill(b, T());
    for (std::size_t first = 0; first < b.size(); first += n)
      b[first + static_cast<std::size_t>(random.below(p.a.rows()))] = 1;
  }
  if (!terms.results) return best;
  best[figure::schur] = time_complement(*factors, p, terms.rounds);
  best[figure::diagonal] = factors->factorizations_for_diagonal().value_or(HUGE_VAL);
  return best;
}

}  // namespace

direct_measures measure(const std::string& problem, const std::string& library, int setting,
                        const direct_terms& terms) {
  const bool is_folder = std::filesystem::is_directory(problem);
  const auto run = [&]<class T>(host_matrix<T> a) {
    std::vector<T> b;
    if (is_folder) b = read_matrix_market<T>(problem + "/b.mtx").to_dense().values();
    return measure_on(std::move(a), std::move(b), hints_in(problem), library, setting, terms);
  };
  const auto side = [&] { return std::stoi(problem.substr(problem.find(':') + 1)); };
  if (problem.starts_with("poisson2d:")) return run(problems::poisson2d<double>(side()));
  if (problem.starts_with("poisson3d:")) return run(problems::poisson3d<double>(side()));
  matrix_market_reader file(is_folder ? problem + "/A.mtx" : problem);
  return file.field() == matrix_field::complex ? run(file.read<std::complex<double>>())
                                               : run(file.read<double>());
}

}  // namespace clsolve::bench
