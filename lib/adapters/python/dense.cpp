// Stacks of dense systems, and least squares.

#include <clsolve/dense_solve.hpp>
#include <clsolve/sparse_least_squares.hpp>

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

nb::tuple fields_of(const least_squares_report& report) {
  return nb::make_tuple(name_of(report.outcome()), report.message(), report.residual_norms(),
                        report.rank(), report.reciprocal_condition(), report.is_shortest(),
                        report.used_qr());
}

nb::tuple fit(const context& ctx, std::string_view type, const input& a, const input& b,
              const output& x, std::optional<double> rank_tolerance) {
  return fields_of(on_staged(ctx, type, a, b, x, [&](auto... views) {
    return least_squares(ctx, views..., {rank_tolerance});
  }));
}

nb::tuple fit_sparse(const context& ctx, const any_matrix& a, const input& b, const output& x,
                     std::optional<double> rank_tolerance,
                     std::optional<std::int64_t> dense_limit) {
  sparse_least_squares_options options{rank_tolerance};
  options.dense_limit = dense_limit.value_or(options.dense_limit);
  options.progress = [](direct_phase, double) { return heed_signals({0, 1}); };
  const auto typed = [&]<class T>(const host_matrix<T>& matrix) {
    const staged<T> result(ctx, x);
    least_squares_report report =
        sparse_least_squares(ctx, matrix, staged<T>(ctx, b).view(), result.view(), options);
    result.deliver(ctx);
    return report;
  };
  return fields_of(without_gil([&] { return std::visit(typed, a.a); }));
}

}  // namespace

void bind_dense(nb::module_& module) {
  module.def("solve_stack", solve_stack);
  module.def("fit", fit, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
  module.def("fit_sparse", fit_sparse, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
             nb::arg().none());
}

}  // namespace clsolve::adapters
