#include "operator/refined.hpp"

#include "blas/copy.hpp"
#include "blas/vector.hpp"
#include "lapack/lange.hpp"

namespace clsolve::detail {

void refined_inverse::apply(executor& exec, const matrix_ref& b, const matrix_ref& x) {
  const double goal = std::sqrt(static_cast<double>(rows()) + 8) * epsilon_of(x.type) / 2;
  const scratch residual(exec, x.type, x.rows, x.cols);
  const matrix_ref& r = residual.ref();
  lacpy(exec, b, r);
  double previous = HUGE_VAL;
  for (int step = 0; step <= most_corrections_; ++step) {
    inner()->apply(exec, r, r);
    axpby(exec, 1, r, step == 0 ? 0 : 1, x);
    lacpy(exec, b, r);
    a_->subtract_product(exec, x, r);
    const double error = backward_error(exec, x, r);
    last_ = {error <= goal, step, error};
    if (last_.accurate || !(error < previous / 2)) return;
    previous = error;
  }
}

double refined_inverse::backward_error(executor& exec, const matrix_ref& x,
                                       const matrix_ref& residual) const {
  const std::vector<double> x_sizes = column_maxima(exec, x);
  const std::vector<double> sizes = column_maxima(exec, residual);
  double worst = 0;
  for (std::size_t j = 0; j < sizes.size(); ++j) {
    const double error = sizes[j] == 0 ? 0 : sizes[j] / norm_ / x_sizes[j];
    if (std::isnan(error) || error > worst) worst = error;
  }
  return worst;
}

}  // namespace clsolve::detail
