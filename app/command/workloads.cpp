#include "command/workloads.hpp"

#include <clsolve/clsolve.hpp>

#include "command/console.hpp"
#include "command/input.hpp"
#include "problems/problems.hpp"
#include "problems/residual.hpp"

namespace clsolve::command {
namespace {

template <class T>
constexpr double epsilon = std::numeric_limits<decltype(std::abs(T()))>::epsilon();

/// The right-hand sides are A's own columns, so X is the identity. It is checked through one
/// product, in which a wrong entry anywhere shows if n is small, since the bound grows with n.
template <class T>
workload dense(std::int32_t n) {
  const auto a = std::make_shared<const host_matrix<T>>(problems::random_dense<T>(n));
  return [a, n](const context& ctx) {
    buffer<T> lu(ctx, a->values());
    buffer<T> x(ctx, a->values());
    buffer<std::int32_t> swaps(ctx, n);
    stopwatch watch;
    const pivot_status status = lu_factor(ctx, lu.matrix(n, n, layout::column_major), swaps);
    lu_solve(ctx, lu.matrix(n, n, layout::column_major), swaps,
             x.matrix(n, n, layout::column_major));
    ctx.finish();
    const double seconds = watch.lap();

    const std::vector<T> probe = problems::random_source(2).vector<T>(n);
    const auto combined = problems::product(host_matrix<T>::dense(n, n, x.read()), probe);
    const double error =
        problems::accuracy_of(*a, combined, convert<T>(problems::product(*a, probe)))
            .backward_error;
    return status.ok() && error <= n * epsilon<T> ? std::optional(seconds) : std::nullopt;
  };
}

/// The solve with ILU0 of a seven-point grid, in which elimination changes only the pivots.
template <class T>
std::vector<T> host_ilu_solve(const host_matrix<T>& a, std::vector<T> x) {
  std::vector<T> pivots(x.size());
  const auto d = pivots.begin();
  a.for_each([&](std::int64_t i, std::int64_t j, const T& value) {
    if (j == i) d[i] += value;
    if (j >= i) return;
    d[i] -= value / d[j] * entry(a, j, i);
    x.begin()[i] -= value / d[j] * x.begin()[j];
  });
  for (std::int64_t i = a.rows() - 1; i >= 0; --i) {
    for (std::int32_t e = a.offsets().begin()[i + 1] - 1; a.columns().begin()[e] > i; --e)
      x.begin()[i] -= a.values().begin()[e] * x.begin()[a.columns().begin()[e]];
    x.begin()[i] /= d[i];
  }
  return x;
}

/// BiCGStab would converge with a wrong preconditioner too, so that is checked on its own.
/// The diagonal dominates so much that the solve takes a few iterations at any size.
template <class T>
workload sparse(std::int32_t side) {
  const auto a =
      std::make_shared<const host_matrix<T>>(problems::seven_point<T>(side, T(-1), T(-0.75F)));
  const std::vector<T> probe = problems::random_source(2).vector<T>(a->rows());
  return [a, probe, expected = host_ilu_solve(*a, probe)](const context& ctx) {
    const csr_matrix<T> on_device(ctx, *a);
    const std::vector<T> ones(static_cast<std::size_t>(a->rows()), T(1));
    const buffer<T> b(ctx, ones);
    buffer<T> x(ctx, a->rows());
    ilu<T> m(ctx, on_device.view());
    ctx.finish();
    stopwatch watch;
    m.refresh(on_device.view().values());
    const solve_report report =
        bicgstab(ctx, on_device.view(), m, b, x,
                 {.relative_tolerance = 1e-4, .max_iterations = 15, .componentwise = false});
    const double seconds = watch.lap();
    buffer<T> solved(ctx, probe);
    m.apply(solved);
    const bool is_right =
        problems::largest(problems::difference(solved.read(), expected)) <= 64 * epsilon<T> &&
        report.converged() && problems::accuracy_of(*a, x.read(), ones).relative_residual <= 1.1e-4;
    return is_right ? std::optional(seconds) : std::nullopt;
  };
}

}  // namespace

workload dense_workload(element_type type, std::int32_t n) {
  return std::array{dense<float>, dense<double>, dense<std::complex<float>>, dense<complex>}.at(
      static_cast<std::size_t>(type))(n);
}

workload sparse_workload(element_type type, std::int32_t side) {
  return std::array{sparse<float>, sparse<double>, sparse<std::complex<float>>, sparse<complex>}.at(
      static_cast<std::size_t>(type))(side);
}

}  // namespace clsolve::command
