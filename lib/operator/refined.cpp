#include "operator/refined.hpp"

#include "blas/copy.hpp"
#include "blas/vector.hpp"
#include "lapack/lange.hpp"

namespace clsolve::detail {

residual_measure normwise_measure(operator_ref a, double norm) {
  return [a = std::move(a), norm](executor& exec, const matrix_ref& b, const matrix_ref& x,
                                  const matrix_ref& r) {
    lacpy(exec, b, r);
    a->subtract_product(exec, x, r);
    const std::vector<double> x_sizes = column_maxima(exec, x);
    const std::vector<double> sizes = column_maxima(exec, r);
    double worst = 0;
    for (std::size_t j = 0; j < sizes.size(); ++j) {
      const double error = sizes[j] == 0 ? 0 : sizes[j] / norm / x_sizes[j];
      if (std::isnan(error) || error > worst) worst = error;
    }
    return backward_errors{worst};
  };
}

void refined_inverse::apply(executor& exec, const matrix_ref& b, const matrix_ref& x) {
  const scratch residual(exec, x.type, x.rows, x.cols);
  const matrix_ref& r = residual.ref();
  inner()->apply(exec, b, x);
  backward_errors now = measure_(exec, b, x, r);
  last_ = {};
  while (now.strict > goal_.aim && std::isfinite(now.strict) &&
         last_.corrections < goal_.most_corrections) {
    const scratch kept(exec, x.type, x.rows, x.cols);
    lacpy(exec, x, kept.ref());
    inner()->apply(exec, r, r);
    axpby(exec, 1, r, 1, x);
    ++last_.corrections;
    const backward_errors before = std::exchange(now, measure_(exec, b, x, r));
    if (std::isnan(now.relaxed) || now.relaxed > std::max(before.relaxed, goal_.aim)) {
      lacpy(exec, kept.ref(), x);
      now = measure_(exec, b, x, r);
      break;
    }
    const bool relaxed_gained = before.relaxed > goal_.aim && 2 * now.relaxed < before.relaxed;
    if (2 * now.strict >= before.strict && !relaxed_gained) break;
  }
  last_.accurate = now.relaxed <= goal_.enough;
  last_.backward_error = last_.accurate && now.strict > goal_.enough ? now.relaxed : now.strict;
}

}  // namespace clsolve::detail
