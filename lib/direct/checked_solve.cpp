// The members of `checked_inverse` that solve, and judge the result.

#include "accuracy/certify.hpp"
#include "core/fail.hpp"
#include "direct/checked_inverse.hpp"

namespace clsolve::detail {

csr_ref checked_inverse::matrix() {
  const csr_ref a = own_->matrix.ref();
  if (!is_transposed() || factors().outline().sides() == 1) return a;
  std::optional<owned_csr>& transpose = own_->transpose;
  return (transpose ? *transpose : transpose.emplace(owned_csr::transpose_of(*owner(), a, false)))
      .ref();
}

direct_summary checked_inverse::solve(const matrix_ref& b, const matrix_ref& x) {
  // Refinement may still mend factors whose pivots are unstable.
  if (const pivot_finding bad = first_fault();
      bad.row >= 0 && bad.fault != pivot_fault::unstable_pivot)
    return {solve_outcome::preconditioner_failed, 0, std::numeric_limits<double>::quiet_NaN(),
            std::nullopt, describe(bad.fault, bad.row)};
  if (x.empty()) return {};
  // A Hermitian matrix's transpose is its conjugate.
  const bool conjugates = is_transposed() && factors().outline().hermitian;
  const auto seen = [&](const matrix_ref& m) { return conjugates ? m.conjugate() : m; };
  const linear_system system{*owner(), csr_operator(matrix()),
                             conjugates ? conjugated(shared_from_this()) : shared_from_this()};
  const solve_summary worst =
      worst_of(certified_solve(system, {seen(b)}, {seen(x)}, {accuracy_goal::to_rounding(x.type)},
                               own_->probed.at(is_transposed() ? 1 : 0)));
  return {worst.outcome, worst.corrections, worst.row_backward_error, worst.forward_error,
          why_not(worst)};
}

std::string checked_inverse::why_not(const solve_summary& worst) {
  if (worst.outcome == solve_outcome::converged) return {};
  if (worst.outcome == solve_outcome::not_finite)
    return "the right-hand side or the solution is NaN or infinite";
  if (worst.outcome == solve_outcome::singular) return describe(worst.outcome);
  const std::string what = worst.outcome == solve_outcome::ill_conditioned
                               ? fmt::format("{}. {}", describe(worst.outcome), worst.explanation)
                               : fmt::format("refinement stalled at a backward error of {:.1e}",
                                             worst.row_backward_error);
  const front_outline& outline = factors().outline();
  if (first_fault().row >= 0) return what + ": these pivots do not suit the values, so refactor";
  if (factors().has_grown())
    return what +
           fmt::format(": entries grew {:.0e} times in the factors", factors().tallies().growth);
  if (outline.stored != outline.type)
    return what +
           ": the matrix is singular, or too ill-conditioned for factors in single precision";
  return what + (has_solution(worst.outcome) ? "" : ": the matrix is singular or nearly so");
}

direct_options checked_inverse::options_for_more_factors() const {
  direct_options options = again()->options;
  options.single_precision = false;
  const extent limit =
      options.memory_limit.value_or(static_cast<extent>(owner()->device().memory()));
  options.memory_limit =
      std::max<extent>(limit - bytes() - (own_->in_double ? own_->in_double->bytes() : 0), 0);
  return options;
}

checked_inverse& checked_inverse::in_double() {
  if (!own_->in_double)
    own_->in_double =
        factors_from(analyse(*owner(), own_->matrix.ref(), options_for_more_factors()));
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
