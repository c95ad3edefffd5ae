// Stacks of dense systems, and least squares.

#include <clsolve/qr.hpp>

#include "adapters/python/bindings.hpp"

namespace clsolve::adapters {
namespace {

template <class T>
bool solve_members(const context& ctx, const input& a, const input& b, const output& x) {
  const staged<T> factors(ctx, a, true);
  const staged<T> result(ctx, x);
  buffer<std::int32_t> swaps(ctx, factors.view().count() * factors.view().rows());
  const pivot_status status = lu_factor(ctx, factors.view(), swaps);
  copy(ctx, staged<T>(ctx, b).view(), result.view());
  lu_solve(ctx, factors.view(), swaps, result.view());
  status.require_ok();
  result.deliver(ctx);
  return true;
}

template <class T>
least_squares_report fit_columns(const context& ctx, const input& a, const input& b,
                                 const output& x, std::optional<double> rank_tolerance) {
  const staged<T> result(ctx, x);
  least_squares_report report =
      least_squares(ctx, staged<T>(ctx, a, true).view(), staged<T>(ctx, b, true).view(),
                    result.view(), {rank_tolerance});
  report.require_ok();
  result.deliver(ctx);
  return report;
}

void solve_stack(const context& ctx, std::string_view type, const input& a, const input& b,
                 const output& x) {
  without_gil([&] {
    return with_scalar(type, [&]<class T>(T) { return solve_members<T>(ctx, a, b, x); });
  });
}

nb::tuple fit(const context& ctx, std::string_view type, const input& a, const input& b,
              const output& x, std::optional<double> rank_tolerance) {
  const least_squares_report report = without_gil([&] {
    return with_scalar(type,
                       [&]<class T>(T) { return fit_columns<T>(ctx, a, b, x, rank_tolerance); });
  });
  return nb::make_tuple(report.residual_norms(), report.rank(), report.reciprocal_condition(),
                        report.is_shortest());
}

}  // namespace

void bind_dense(nb::module_& module) {
  module.def("solve_stack", solve_stack);
  module.def("fit", fit, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace clsolve::adapters
