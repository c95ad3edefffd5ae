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
    return worst;
  };
}

void refined_inverse::apply(executor& exec, const matrix_ref& b, const matrix_ref& x) {
  const scratch residual(exec, x.type, x.rows, x.cols);
  const matrix_ref& r = residual.ref();
  inner()->apply(exec, b, x);
  last_ = {false, 0, measure_(exec, b, x, r)};
  while (last_.backward_error > goal_.aim && std::isfinite(last_.backward_error) &&
         last_.corrections < goal_.most_corrections) {
    const scratch before(exec, x.type, x.rows, x.cols);
    lacpy(exec, x, before.ref());
    inner()->apply(exec, r, r);
    axpby(exec, 1, r, 1, x);
    ++last_.corrections;
    const double error = measure_(exec, b, x, r);
    if (std::isnan(error) || error > last_.backward_error) {
      lacpy(exec, before.ref(), x);
      last_.backward_error = measure_(exec, b, x, r);
      break;
    }
    if (2 * error >= std::exchange(last_.backward_error, error)) break;
  }
  last_.accurate = last_.backward_error <= goal_.enough;
}

}  // namespace clsolve::detail
