// The members of `checked_inverse` that solve, and judge the result.

#include "blas/vector.hpp"
#include "core/fail.hpp"
#include "direct/checked_inverse.hpp"
#include "direct/row_residuals.hpp"
#include "lapack/lange.hpp"
#include "runtime/transfer.hpp"

namespace clsolve::detail {
namespace {

/// A singular matrix can have a huge x with a small backward error. Its residual is then not small
/// beside b, and a further correction is as large as x.
bool is_settled(executor& exec, operator_base& inverse, row_residuals& residuals,
                const matrix_ref& b, const matrix_ref& x) {
  if (residuals.relative_residual() <= std::pow(epsilon_of(x.type), 0.25)) return true;
  const scratch correction(exec, x.type, x.rows, x.cols);
  (void)residuals.measure(exec, b, x, correction.ref());
  inverse.apply(exec, correction.ref(), correction.ref());
  return std::ranges::equal(column_maxima(exec, correction.ref()), column_maxima(exec, x),
                            [](double change, double size) { return change <= size / 100; });
}

/// Pseudo-random numbers of about the given sizes.
void fill_with_sizes(executor& exec, const work_vector& v, const list<double>& sizes) {
  fill_with_noise(exec, v);
  permute(exec, {}, device_copy(exec, v.ref().type, sizes), v.ref(), v.ref());
}

}  // namespace

csr_ref checked_inverse::system() {
  csr_ref a = own_->matrix.ref();
  if (!is_transposed()) return a;
  if (factors().outline().hermitian) a.values = a.values.conjugate();
  if (factors().outline().sides() == 1) return a;
  std::optional<owned_csr>& transpose = own_->transpose;
  return (transpose ? *transpose : transpose.emplace(owned_csr::transpose_of(*owner(), a, false)))
      .ref();
}

direct_summary checked_inverse::solve(const matrix_ref& b, const matrix_ref& x) {
  constexpr extent most_columns = 96;
  if (const pivot_finding bad = first_fault(); bad.row >= 0)
    return {false, 0, std::numeric_limits<double>::quiet_NaN(), describe(bad.fault, bad.row)};
  if (x.empty()) return {};
  executor& exec = *owner();
  row_residuals residuals(system(), factors(), is_transposed());
  refined_inverse refined = residuals.refined(shared_from_this());

  direct_summary summary;
  const extent block = std::clamp<extent>(
      std::max<extent>(bytes() / 2, 1 << 24) / (x.rows * size_of(x.type)), 1, most_columns);
  for (extent j = 0; j < x.cols; j += block) {
    const matrix_ref part_b = b.block(0, j, b.rows, std::min(block, x.cols - j));
    const matrix_ref part_x = x.block(0, j, x.rows, part_b.cols);
    refined.apply(exec, part_b, part_x);
    const refined_inverse::result& last = refined.last();
    summary.refinements = std::max(summary.refinements, last.corrections);
    if (std::isnan(last.backward_error) || last.backward_error > summary.backward_error)
      summary.backward_error = last.backward_error;
    if (!summary.accurate) continue;
    summary.accurate = last.accurate && is_settled(exec, *this, residuals, part_b, part_x);
    if (!summary.accurate) summary.reason = why_not(last.accurate, last.backward_error);
  }
  return summary;
}

std::string checked_inverse::why_not(bool is_small, double backward_error) {
  if (!std::isfinite(backward_error))
    return "the right-hand side or the solution is NaN or infinite";
  if (is_small) return "refinement keeps changing x, so the matrix is singular or nearly so";
  const front_outline& outline = factors().outline();
  return fmt::format(
      "refinement stalled at a backward error of {:.1e}, with {} pivots raised: the matrix is "
      "singular, or {}",
      backward_error, boosted_pivots(),
      outline.stored != outline.type ? "too ill-conditioned for factors in single precision"
                                     : "these pivots do not suit its values");
}

double checked_inverse::error_of_factors() {
  if (first_fault().row >= 0) return HUGE_VAL;
  executor& exec = *owner();
  const work_vector b(exec, values_.type, rows());
  const work_vector x(exec, values_.type, rows());
  fill_with_sizes(exec, x, factors().read_scales(true));
  set_zero(exec, b.ref());
  row_residuals residuals(own_->matrix.ref(), factors(), false);
  (void)residuals.measure(exec, b.ref(), x.ref(), b.ref());
  refined_inverse refined =
      residuals.refined(std::make_shared<front_inverse>(exec, shared_factors()));
  refined.apply(exec, b.ref(), x.ref());
  if (std::isnan(refined.last().backward_error)) return HUGE_VAL;
  return refined.last().accurate ? 0 : refined.last().backward_error;
}

/// If refinement converges from any start, no matrix between A and the factors' product is
/// singular, so the two have the same inertia. If it does only within A's range, A is singular.
inertia_report checked_inverse::inertia() {
  const front_outline& outline = factors().outline();
  require(outline.hermitian,
          "only the Cholesky or LDL^T factors of a real symmetric or a Hermitian matrix have an "
          "inertia");
  status().require_ok();
  extent negative = factors().tallies().negative;
  if (rows() == 0 || outline.kind == factorization::cholesky)
    return inertia_report({{rows(), 0, 0}});

  executor& exec = *owner();
  const work_vector b(exec, outline.type, rows());
  const work_vector x(exec, outline.type, rows());
  list<double> sizes = factors().read_scales(false);
  for (double& size : sizes) size = 1 / size;
  fill_with_sizes(exec, b, sizes);
  const direct_summary check = solve(b.ref(), x.ref());
  if (check.accurate) return inertia_report({{rows() - negative, negative, 0}});

  const double epsilon = epsilon_of(outline.type);
  const double noise =
      std::max(1.01 * std::min(factors().rule().boost, std::sqrt(epsilon)),
               std::min(static_cast<double>(rows()) * epsilon, std::sqrt(epsilon)));
  extent zeros = 0;
  for (const found_pivot& p : factors().read_pivots()) {
    zeros += p.size <= noise ? 1 : 0;
    negative -= p.size <= noise && p.is_negative ? 1 : 0;
  }
  if (zeros == 0 || error_of_factors() > 0)
    fail(error_code::numerical_failure, "the inertia cannot be told, since {}", check.reason);
  return inertia_report({{rows() - negative - zeros, negative, zeros}});
}

}  // namespace clsolve::detail
