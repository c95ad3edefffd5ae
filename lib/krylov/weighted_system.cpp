#include "krylov/weighted_system.hpp"

#include "runtime/transfer.hpp"

namespace clsolve::detail {
namespace {

std::vector<double> reciprocals_of(std::vector<double> values) {
  for (double& value : values) value = 1 / value;
  return values;
}

}  // namespace

weighted_system::weighted_system(executor& exec, element_type type, const operator_ref& a,
                                 const operator_ref& m, const std::vector<double>& weights)
    : weights_(device_copy(exec, type, weights)),
      reciprocals_(device_copy(exec, type, reciprocals_of(weights))),
      between_(exec, type, a.rows),
      matrix_{a.rows, a.cols, nullptr, nullptr},
      preconditioner_(matrix_) {
  matrix_.apply = [this, a](const context& ctx, const matrix_ref& x, const matrix_ref& y) {
    a.apply(ctx, x, y);
    permute(ctx.executor(), {}, weights_, y, y);
  };
  preconditioner_.apply = [this, m](const context& ctx, const matrix_ref& b, const matrix_ref& x) {
    permute(ctx.executor(), {}, reciprocals_, b, m.apply ? between_.ref() : x);
    if (m.apply) m.apply(ctx, between_.ref(), x);
  };
}

}  // namespace clsolve::detail
