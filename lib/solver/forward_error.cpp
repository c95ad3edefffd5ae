#include "solver/forward_error.hpp"

#include "blas/reductions.hpp"
#include "lapack/lange.hpp"

namespace clsolve::detail {
namespace {

/// One random vector can fall short of the worst by chance.
constexpr double safety = 3;

}  // namespace

void error_estimator::note(const work_vector& r, const work_vector& products) {
  scramble(exec_, products.ref(), doubt_, 7);
  axpby(exec_, 1, r.ref(), epsilon_of(r.ref().type), doubt_.ref());
}

/// The step's `amplification` is the last estimate's error over the norm of its right-hand side. It
/// stands in for another solve where the rows are of one scale, unless that solve would be cheap
/// and the error matters.
double error_estimator::estimate(const solve_summary& solved, extent iterations,
                                 krylov_options options) {
  const double doubt = nrm2(exec_, doubt_.ref());
  const double size = column_maxima(exec_, s_.x.ref())[0];
  if (doubt == 0 || size == 0) return doubt == 0 ? 0 : HUGE_VAL;
  const bool is_cheap = inverse_sees_all(iterations);
  if (with_.amplification && (has_solved_ || !s_.matrix.facts().badly_scaled)) {
    const double as_before = *with_.amplification * (doubt / size);
    const bool is_tiny = as_before < std::sqrt(epsilon_of(s_.x.ref().type));
    if (!is_cheap || (is_tiny && !is_iterative(with_.step.method))) return as_before;
  }

  // The scale keeps single precision's numbers in range.
  const double scale = power_of_two_near(doubt, s_.x.ref().type);
  axpby(exec_, 0, doubt_.ref(), 1 / scale, doubt_.ref());
  double error =
      safety * (is_cheap ? by_inverse(solved, iterations) : by_solving(std::move(options)));
  if (std::isnan(error)) error = HUGE_VAL;
  with_.amplification = error / (doubt / scale);
  has_solved_ = true;
  return error * (scale / size);
}

/// A preconditioner can miss a few small eigenvalues, whose part of the error the residual hides.
/// Multigrid finds those of diffusion, and a diffusion with even coefficients and no weak links has
/// none that stand apart.
bool error_estimator::inverse_sees_all(extent iterations) const {
  if (!is_iterative(with_.step.method)) return iterations == 0 && m_->boosted_pivots() == 0;
  const matrix_survey& survey = s_.matrix.survey();
  const matrix_facts& facts = s_.matrix.facts();
  if (!survey.diffusive || survey.constraints > 0 || !facts.full_diagonal) return false;
  const std::optional<amg_hierarchy> levels = m_->notes().hierarchy;
  if (levels && levels->ending() == amg_ending::solved_directly) return survey.wrong_signs < 0.4;
  if (facts.badly_scaled || survey.has_nodes || !preconditioner_of(with_.step).is_factorization)
    return false;
  return survey.dominance > 1e-3 || (survey.grounded && s_.matrix.fields().is_single());
}

/// The rate of the iterations gives the condition number of the preconditioned matrix, which is
/// about how far the preconditioner falls short of the inverse.
double error_estimator::by_inverse(const solve_summary& solved, extent iterations) {
  const work_vector error(exec_, s_.x.ref().type, s_.x.ref().rows);
  m_->apply(exec_, doubt_.ref(), error.ref());
  const double gain = std::log(2 / std::clamp(solved.relative_residual, 1e-16, 0.1));
  const auto products = static_cast<double>(iterations * entry_of(with_.step.method).products);
  return column_maxima(exec_, error.ref())[0] * std::max(1.0, std::pow(products / gain, 2));
}

/// Random signs give each direction about 1 / sqrt(n) of the norm, so the solve goes below that.
double error_estimator::by_solving(krylov_options options) {
  const element_type type = s_.x.ref().type;
  const extent n = s_.x.ref().rows;
  const work_vector b(exec_, type, n);
  const work_vector error(exec_, type, n);
  scramble(exec_, doubt_.ref(), b, 11);
  axpby(exec_, 1, doubt_.ref(), 1, b.ref());
  if (const null_space* null = s_.matrix.null_vectors())
    null->onto_range()->apply(exec_, b.ref(), b.ref());
  options.relative_tolerance = 0.1 / std::sqrt(static_cast<double>(n));
  const solve_summary end = run_with_restarts(
      entry_of(with_.step.method).iteration,
      {exec_, s_.matrix.on_device().as_operator(), m_, b.ref(), error.ref()}, options, doubt_);
  // A residual that is all rounding comes of an error so large that it speaks for itself.
  const bool reached =
      end.relative_residual <= std::max(3 * *options.relative_tolerance, end.rounding);
  return reached ? column_maxima(exec_, error.ref())[0] : HUGE_VAL;
}

}  // namespace clsolve::detail
