// Stacks of dense systems, and least squares.

#include <clsolve/dense_solve.hpp>
#include <clsolve/qr.hpp>

#include "adapters/python/bindings.hpp"

namespace clsolve::adapters {
namespace {

/// Calls `solve` with the views of A, B and X, and gives its report.
template <class Solve>
auto on_staged(const context& ctx, std::string_view type, const input& a, const input& b,
               const output& x, const Solve& solve) {
  const auto typed = [&]<class T>(T) {
    const staged<T> result(ctx, x);
    auto report = solve(staged<T>(ctx, a).view(), staged<T>(ctx, b).view(), result.view());
    result.deliver(ctx);
    return report;
  };
  return without_gil([&] { return with_scalar(type, typed); });
}

/// Gives the worst member, its outcome and the message.
nb::tuple solve_stack(const context& ctx, std::string_view type, const input& a, const input& b,
                      const output& x) {
  const dense_report report =
      on_staged(ctx, type, a, b, x, [&](auto... views) { return dense_solve(ctx, views...); });
  const std::int64_t worst = std::max<std::int64_t>(report.worst_member(), 0);
  return nb::make_tuple(worst, name_of(report.outcome(worst)), report.message());
}

nb::tuple fit(const context& ctx, std::string_view type, const input& a, const input& b,
              const output& x, std::optional<double> rank_tolerance) {
  const least_squares_report report = on_staged(ctx, type, a, b, x, [&](auto... views) {
    return least_squares(ctx, views..., {rank_tolerance});
  });
  return nb::make_tuple(name_of(report.outcome()), report.message(), report.residual_norms(),
                        report.rank(), report.reciprocal_condition(), report.is_shortest());
}

}  // namespace

void bind_dense(nb::module_& module) {
  module.def("solve_stack", solve_stack);
  module.def("fit", fit, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace clsolve::adapters
