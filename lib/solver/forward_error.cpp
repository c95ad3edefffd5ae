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

double error_estimator::estimate(const solve_summary& solved, extent iterations,
                                 const krylov_options& options) {
  const element_type type = s_.x.ref().type;
  const double doubt = nrm2(exec_, doubt_.ref());
  const double size = column_maxima(exec_, s_.x.ref())[0];
  if (doubt == 0 || size == 0) return doubt == 0 ? 0 : HUGE_VAL;
  const bool is_cheap = inverse_sees_all(iterations);
  const auto error_for = [&](const work_vector& cause) {
    const double error =
        is_cheap ? by_inverse(cause, solved, iterations) : by_solving(cause, options);
    return std::isnan(error) ? HUGE_VAL : safety * error;
  };
  // A further residual of the same b is spread as the first was.
  if (has_solved_ && !is_cheap) return with_.amplification.value_or(0) * (doubt / size);
  // An estimate from earlier solves is coarse, so it stands only if it raises no doubt.
  if (!is_cheap || !is_iterative(with_.step.method)) {
    const double harmless = is_cheap ? std::sqrt(epsilon_of(type)) : 500 * default_tolerance(type);
    const std::optional<double> error = from_earlier_solves(doubt, error_for);
    if (error && *error < harmless * size) return *error / size;
  }

  // The scale keeps single precision's numbers in range.
  const double scale = power_of_two_near(doubt, type);
  axpby(exec_, 0, doubt_.ref(), 1 / scale, doubt_.ref());
  const double error = error_for(doubt_);
  with_.amplification = error / (doubt / scale);
  has_solved_ = true;
  return error * (scale / size);
}

/// An earlier residual may have been zero where the matrix is sensitive. So the second right-hand
/// side also solves for noise in every row, which suits all others if the rows are of one scale.
std::optional<double> error_estimator::from_earlier_solves(double doubt,
                                                           const solver_of_errors& error_for) {
  if (!with_.amplification || s_.matrix.facts().badly_scaled) return std::nullopt;
  if (!with_.amplification_anywhere) {
    const work_vector noise(exec_, s_.x.ref().type, s_.x.ref().rows);
    fill_with_noise(exec_, noise, 5);
    with_.amplification_anywhere = error_for(noise);
  }
  return std::max(*with_.amplification * doubt,
                  *with_.amplification_anywhere * column_maxima(exec_, doubt_.ref())[0]);
}

/// A preconditioner can miss a few small eigenvalues, whose part of the error the residual hides.
/// Multigrid finds those of diffusion, and a diffusion with even coefficients and no weak links has
/// none that stand apart.
bool error_estimator::inverse_sees_all(extent iterations) const {
  // A null vector's own pivot is boosted, and what that adds is projected out.
  if (!is_iterative(with_.step.method))
    return iterations == 0 && m_->boosted_pivots() <= s_.matrix.nullity();
  const matrix_survey& survey = s_.matrix.survey();
  const matrix_facts& facts = s_.matrix.facts();
  if (!survey.diffusive || survey.constraints > 0 || !facts.full_diagonal) return false;
  const std::optional<amg_hierarchy> levels = m_->notes().hierarchy;
  if (levels && levels->ending() == amg_ending::solved_directly) return survey.wrong_signs < 0.4;
  // Weak links are too few for a sample to find, and only the host can look for them.
  return !facts.badly_scaled && !survey.has_nodes &&
         preconditioner_of(with_.step).is_factorization && !s_.matrix.is_only_on_device() &&
         survey.grounded && s_.matrix.fields().is_single();
}

/// The rate of the iterations gives the condition number of the preconditioned matrix, which is
/// about how far the preconditioner falls short of the inverse.
double error_estimator::by_inverse(const work_vector& cause, const solve_summary& solved,
                                   extent iterations) {
  const work_vector error(exec_, s_.x.ref().type, s_.x.ref().rows);
  m_->apply(exec_, cause.ref(), error.ref());
  const double gain = std::log(2 / std::clamp(solved.relative_residual, 1e-16, 0.1));
  const auto products = static_cast<double>(iterations * entry_of(with_.step.method).products);
  return column_maxima(exec_, error.ref())[0] * std::max(1.0, std::pow(products / gain, 2));
}

/// Random signs give each direction about 1 / sqrt(n) of the norm, so the solve goes below that.
double error_estimator::by_solving(const work_vector& cause, krylov_options options) {
  const element_type type = s_.x.ref().type;
  const extent n = s_.x.ref().rows;
  const work_vector b(exec_, type, n);
  const work_vector error(exec_, type, n);
  scramble(exec_, cause.ref(), b, 11);
  axpby(exec_, 1, cause.ref(), 1, b.ref());
  if (const null_space* null = s_.matrix.null_vectors())
    null->onto_range()->apply(exec_, b.ref(), b.ref());
  options.relative_tolerance = 0.1 / std::sqrt(static_cast<double>(n));
  const solve_summary end = run_with_restarts(
      entry_of(with_.step.method).iteration,
      {exec_, s_.matrix.on_device().as_operator(), m_, b.ref(), error.ref()}, options, cause);
  // A residual that is all rounding comes of an error so large that it speaks for itself.
  const bool reached =
      end.relative_residual <= std::max(3 * *options.relative_tolerance, end.rounding);
  return reached ? column_maxima(exec_, error.ref())[0] : HUGE_VAL;
}

}  // namespace clsolve::detail
