// The members of `checked_inverse` that solve, and judge the result.

#include "core/fail.hpp"
#include "direct/checked_inverse.hpp"
#include "direct/row_residuals.hpp"
#include "lapack/lange.hpp"
#include "runtime/transfer.hpp"

namespace clsolve::detail {
namespace {

/// A singular matrix can have a huge x with a small backward error. Its residual, or the rounding
/// that hides it, is then not small beside b, and a further correction is as large as x.
bool is_settled(executor& exec, front_inverse& inverse, row_residuals& residuals,
                const matrix_ref& b, const matrix_ref& x) {
  const double epsilon = epsilon_of(x.type);
  const double rounding = epsilon * residuals.magnification();
  if (std::max(residuals.relative_residual(), rounding) <= std::pow(epsilon, 0.25)) return true;
  if (rounding > 0.01 && !inverse.factors().null_pivots().empty()) return false;
  const scratch correction(exec, x.type, x.rows, x.cols);
  (void)residuals.measure(exec, b, x, correction.ref());
  inverse.apply(exec, correction.ref(), correction.ref());
  return std::ranges::equal(column_maxima(exec, correction.ref()), column_maxima(exec, x),
                            [](double change, double size) { return change <= size / 100; });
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
  // Refinement may still mend factors whose pivots are unstable.
  if (const pivot_finding bad = first_fault();
      bad.row >= 0 && bad.fault != pivot_fault::unstable_pivot)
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
  const auto stalled = [&](std::string_view why) {
    return fmt::format("refinement stalled at a backward error of {:.1e}: {}", backward_error, why);
  };
  const front_outline& outline = factors().outline();
  if (first_fault().row >= 0) return stalled("these pivots do not suit the values, so refactor");
  if (factors().has_grown())
    return stalled(
        fmt::format("entries grew {:.0e} times in the factors", factors().tallies().growth));
  if (is_small) return "refinement keeps changing x, so the matrix is singular or nearly so";
  return stalled(
      outline.stored != outline.type
          ? "the matrix is singular, or too ill-conditioned for factors in single precision"
          : "the matrix is singular or nearly so");
}

checked_inverse& checked_inverse::in_double() {
  if (!own_->in_double) {
    direct_options options = again()->options;
    options.single_precision = false;
    if (options.memory_limit)
      *options.memory_limit = std::max<extent>(*options.memory_limit - bytes(), 0);
    own_->in_double = factors_from(analyse(*owner(), own_->matrix.ref(), options));
  }
  return dynamic_cast<checked_inverse&>(*own_->in_double);
}

front_factors& checked_inverse::vouching_factors() {
  status().require_ok();
  const front_outline& outline = factors().outline();
  if (outline.stored != outline.type && (factors().has_grown() || !factors().null_pivots().empty()))
    return in_double().vouching_factors();
  if (factors().has_grown())
    fail(error_code::numerical_failure,
         "the rank and the inertia cannot be told, since entries grew {:.0e} times in the factors",
         factors().tallies().growth);
  return factors();
}

inertia_report checked_inverse::inertia() {
  require(factors().outline().hermitian,
          "only the Cholesky or LDL^T factors of a real symmetric or a Hermitian matrix have an "
          "inertia");
  const extent zeros = nullity();
  const extent negative = vouching_factors().negative_eigenvalues();
  return inertia_report({{rows() - negative - zeros, negative, zeros}});
}

}  // namespace clsolve::detail
