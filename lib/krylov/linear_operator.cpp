#include <clsolve/linear_operator.hpp>

#include "sparse/spmv.hpp"

namespace clsolve::detail {

operator_ref make_operator(const csr_ref& a) {
  const auto product = [a](const context& ctx, const matrix_ref& x, const matrix_ref& y) {
    multiply(ctx.executor(), 1, a, x, 0, y);
  };
  const auto moduli = [a](const context& ctx, const matrix_ref& x, const matrix_ref& y) {
    spmv_moduli(ctx.executor(), a, x, y);
  };
  return {a.rows, a.cols, product, nullptr, moduli};
}

operator_ref make_operator(const factors_ref& m) {
  const auto solve = [m](const context& /*checked by the method*/, const matrix_ref& b,
                         const matrix_ref& x) { apply(m, b, x); };
  return {order_of(m), order_of(m), solve, m.of};
}

}  // namespace clsolve::detail
