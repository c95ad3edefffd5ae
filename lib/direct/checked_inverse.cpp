#include "direct/checked_inverse.hpp"

#include "blas/vector.hpp"
#include "core/fail.hpp"
#include "direct/row_residuals.hpp"
#include "runtime/transfer.hpp"

namespace clsolve::detail {

operator_ref checked_inverse::make(analysed_matrix analysis, pivot_rule rule) {
  executor& exec = *analysis.exec;
  auto own = std::make_shared<own_matrix>(own_matrix{
      {exec, analysis.a, analysis.plan.outline.hermitian},
      std::visit([&](const auto& m) { return owned_csr::copy_of(exec, m); }, analysis.a.matrix),
      {.progress = analysis.options.progress}});
  analysis.a = {};
  auto factors = std::make_shared<front_factors>(exec, std::move(analysis.plan), rule);
  const auto made =
      std::make_shared<checked_inverse>(exec, std::move(factors), std::move(own), false);
  made->factors().factor(made->values_, analysis.options);
  return made;
}

operator_ref checked_inverse::transposed() {
  return std::make_shared<checked_inverse>(*owner(), shared_factors(), own_, !is_transposed());
}

const matrix_ref& checked_inverse::collect(const matrix_ref& values) {
  own_->collector.collect(*owner(), values, values_);
  own_->transpose.reset();
  return values_;
}

void checked_inverse::refresh(const matrix_ref& values) { factors().factor(collect(values)); }

void checked_inverse::refactor(const matrix_ref& values) {
  factors().factor(collect(values), own_->options);
}

extent checked_inverse::bytes() const {
  const csr_ref a = own_->matrix.ref();
  const extent matrix = (a.offsets.rows + a.entries) * size_of(element_type::int32) +
                        a.entries * size_of(values_.type);
  return factors().bytes() + own_->collector.bytes() + (own_->transpose ? 2 : 1) * matrix;
}

csr_ref checked_inverse::system() {
  csr_ref a = own_->matrix.ref();
  if (!is_transposed()) return a;
  if (factors().outline().hermitian) a.values = a.values.conjugate();
  if (factors().outline().sides() == 1) return a;
  if (!own_->transpose) own_->transpose = owned_csr::transpose_of(*owner(), a, false);
  return own_->transpose->ref();
}

direct_summary checked_inverse::solve(const matrix_ref& b, const matrix_ref& x) {
  constexpr extent most_columns = 96;
  if (const pivot_finding bad = first_fault(); bad.row >= 0)
    return {false, 0, std::numeric_limits<double>::quiet_NaN(), describe(bad.fault, bad.row)};
  if (x.empty()) return {};
  const csr_ref a = system();
  const front_factors::line_map row_map = factors().map_of(is_transposed());
  residual_sizes last;
  refined_inverse refined = refined_by_rows(shared_from_this(), a, row_map, last);

  direct_summary summary;
  const extent block = std::clamp<extent>(
      std::max<extent>(bytes() / 2, 1 << 24) / (x.rows * size_of(x.type)), 1, most_columns);
  for (extent j = 0; j < x.cols; j += block) {
    const extent cols = std::min(block, x.cols - j);
    refined.apply(*owner(), b.block(0, j, b.rows, cols), x.block(0, j, x.rows, cols));
    summary.refinements = std::max(summary.refinements, refined.last().corrections);
    if (std::isnan(last.backward_error) || last.backward_error > summary.backward_error)
      summary.backward_error = last.backward_error;
    // A singular matrix can have a huge x with a small backward error, which leaves b unreached.
    const bool reaches_b = last.relative_residual <= std::pow(epsilon_of(x.type), 0.25);
    if (!summary.accurate || (refined.last().accurate && reaches_b)) continue;
    summary.accurate = false;
    summary.reason = why_not(summary, refined.last().accurate ? last.relative_residual : 0);
  }
  return summary;
}

std::string checked_inverse::why_not(const direct_summary& summary, double relative_residual) {
  if (!std::isfinite(summary.backward_error))
    return "the right-hand side or the solution is NaN or infinite";
  if (relative_residual != 0)
    return fmt::format("the residual is {:.1e} of b, so the matrix is singular or nearly so",
                       relative_residual);
  const front_outline& outline = factors().outline();
  return fmt::format(
      "refinement stalled at a backward error of {:.1e}, with {} pivots raised: the matrix is "
      "singular, or {}",
      summary.backward_error, boosted_pivots(),
      outline.stored != outline.type ? "too ill-conditioned for factors in single precision"
                                     : "needs an analysis of these values with a matching");
}

/// If refinement converges from any start, no matrix between A and the factors' product is
/// singular, so the two have the same inertia.
inertia_report checked_inverse::inertia() {
  const front_outline& outline = factors().outline();
  require(outline.hermitian,
          "only the Cholesky or LDL^T factors of a real symmetric or a Hermitian "
          "matrix have an inertia");
  status().require_ok();
  executor& exec = *owner();
  const work_vector b(exec, outline.type, rows());
  const work_vector x(exec, outline.type, rows());
  list<double> sizes = factors().read_scales(false);
  for (double& size : sizes) size = 1 / size;
  if (rows() > 0) {
    fill_with_noise(exec, b);
    permute(exec, {}, device_copy(exec, outline.type, sizes), b.ref(), b.ref());
  }
  const direct_summary check = solve(b.ref(), x.ref());
  const pivot_tallies& t = factors().tallies();
  if (!check.accurate && t.boosted == 0)
    fail(error_code::numerical_failure, "the inertia cannot be told, since {}", check.reason);
  const extent zeros = check.accurate ? 0 : t.boosted;
  const extent negative = t.negative - (check.accurate ? 0 : t.boosted_negative);
  return inertia_report({{rows() - negative - zeros, negative, zeros}});
}

}  // namespace clsolve::detail
