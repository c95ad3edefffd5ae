#include <clsolve/matrix_market.hpp>

#include "bench/direct/contender.hpp"
#include "problems/problems.hpp"
#include "problems/residual.hpp"

#include <malloc.h>

#include <chrono>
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

template <class Work>
double seconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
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

template <class T>
direct_measures measure_on(host_matrix<T> a, const std::string& library, int setting, int rounds) {
  const std::map<std::string, contender_ref<T> (*)(const direct_problem<T>&, int)> makers{
      {"clsolve", make_clsolve<T>},
      {"cholmod", make_cholmod<T>},
      {"umfpack", make_umfpack<T>},
      {"mumps", make_mumps<T>},
      {"pardiso", make_pardiso<T>}};
  const auto make = makers.at(library);
  const direct_problem<T> p = classified(std::move(a));
  problems::random_source random(1);
  {
    // This loads the library, starts its threads and builds its kernels.
    direct_problem<T> small = classified(problems::poisson3d<T>(14));
    small.kind = p.kind;
    if (p.kind == factorization::lu) small.part = small.a;
    const contender_ref<T> warm = make(small, setting);
    if (!warm) return {};
    std::vector<T> x = random.vector<T>(small.a.rows());
    warm->solve(std::vector(x), x);
  }

  direct_measures best;
  std::vector<T> b = random.vector<T>(p.a.rows());
  std::vector<T> x(b.size());
  contender_ref<T> factors;
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << 5;
  const double before = memory_figure("VmRSS:");
  for (int round = 0; round < rounds; ++round) {
    factors.reset();
    best.to_x = std::min(best.to_x, seconds_of([&] { (factors = make(p, setting))->solve(b, x); }));
    if (round == 0) best.memory = memory_figure("VmHWM:") - before;
    require_solution(p.a, x, b, library == "clsolve" ? 1e-14 : 1e-10);
  }
  for (int round = 0; round < rounds; ++round)
    best.again = std::min(best.again, seconds_of([&] { factors->factor_again(); }));

  b = random.vector<T>(64 * p.a.rows());
  x.assign(b.size(), T());
  const std::function<void()> solve = factors->plain_solve(b, x);
  for (int round = 0; round < std::max(rounds, 2); ++round)
    best.many_columns = std::min(best.many_columns, seconds_of(solve));
  factors->fetch(x);
  require_solution(p.a, x, b, 1e-8);
  return best;
}

}  // namespace

direct_measures measure(const std::string& problem, const std::string& library, int setting,
                        int rounds) {
  const auto run = [&](auto a) { return measure_on(std::move(a), library, setting, rounds); };
  const auto side = [&] { return std::stoi(problem.substr(problem.find(':') + 1)); };
  if (problem.starts_with("poisson2d:")) return run(problems::poisson2d<double>(side()));
  if (problem.starts_with("poisson3d:")) return run(problems::poisson3d<double>(side()));
  matrix_market_reader file(problem);
  return file.field() == matrix_field::complex ? run(file.read<std::complex<double>>())
                                               : run(file.read<double>());
}

}  // namespace clsolve::bench
