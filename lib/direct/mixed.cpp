#include <clsolve/condition.hpp>
#include <clsolve/dense.hpp>
#include <clsolve/mixed.hpp>

#include "accuracy/certify.hpp"
#include "blas/convert.hpp"
#include "blas/trsm.hpp"
#include "core/fail.hpp"
#include "direct/dense_factors.hpp"
#include "operator/cast.hpp"
#include "operator/matrices.hpp"
#include "runtime/validation.hpp"

namespace clsolve::detail {
namespace {

class mixed_solver {
 public:
  mixed_solver(executor& exec, const matrix_ref& a, const matrix_ref& b, const matrix_ref& x,
               const mixed_options& options)
      : exec_(exec),
        a_(a),
        b_(b),
        x_(x),
        options_(options),
        norm_(std::min(one_norm(exec, a.transposed()), std::numeric_limits<double>::max())) {}

  mixed_report run() {
    // Within these limits, only entries that a float's rounding would hide can underflow.
    using limits = std::numeric_limits<float>;
    const bool fits = norm_ <= limits::max() && norm_ >= limits::min() / limits::epsilon();
    if (!fits) return in_double(mixed_fallback::out_of_range);
    const std::optional<pivot_status> status = in_single();
    return status ? mixed_report(*status, summary_) : in_double(summary_.fallback);
  }

 private:
  /// Returns nothing, having set the reason, if double precision is needed after all.
  std::optional<pivot_status> in_single() {
    const element_type type = single_type(a_.type);
    const scratch copy(exec_, type, a_.rows, a_.cols);
    const bool by_columns = prefers_columns(a_);
    to_single_precision(exec_, by_columns ? a_ : a_.transposed(), copy.ref());
    const matrix_ref rounded = by_columns ? copy.ref() : copy.ref().transposed();
    const auto lu = std::make_shared<dense_factors>(exec_, rounded, dense_factorization::lu);
    lu->refresh(rounded);
    summary_.fallback = lu->status().ok() ? mixed_fallback::stalled : mixed_fallback::bad_pivot;
    if (!lu->status().ok() || !solve_with(cast_to_double(lu), false)) return std::nullopt;

    estimate_condition(*lu);
    // These factors cannot tell such a matrix from a singular one.
    const bool beyond = summary_.reciprocal_condition.value_or(1) < epsilon_of(type) / 2;
    summary_.fallback = beyond ? mixed_fallback::ill_conditioned : mixed_fallback::none;
    return beyond ? std::nullopt : std::optional(lu->status());
  }

  mixed_report in_double(mixed_fallback why) {
    summary_.fallback = why;
    // Not from the workspace, which would keep this rare and large array for good.
    const device_array copy(exec_, a_.type, a_.rows * a_.cols);
    const auto lu = std::make_shared<dense_factors>(
        exec_, matrix_ref{copy.ref().memory, a_.type, a_.rows, a_.cols, 1, a_.rows},
        dense_factorization::lu);
    lu->refresh(a_);
    summary_.outcome = lu->status().fault() == pivot_fault::not_finite ? solve_outcome::not_finite
                                                                       : solve_outcome::singular;
    summary_.forward_error.reset();
    summary_.reciprocal_condition.reset();
    summary_.backward_error = std::numeric_limits<double>::quiet_NaN();
    if (!lu->status().ok()) return {lu->status(), summary_};

    // Refining with these factors too repairs what pivot growth spoils.
    solve_with(lu, true);
    estimate_condition(*lu);
    return {lu->status(), summary_};
  }

  /// Returns whether the system is solved. GMRES is worth its time only as the last resort.
  bool solve_with(const operator_ref& inverse, bool is_last) {
    const linear_system system{
        .exec = exec_, .a = dense_operator(a_), .m = inverse, .may_accelerate = is_last};
    std::optional<probe_findings> probed;
    const solve_summary worst = worst_of(certified_solve(
        system, {b_}, {x_},
        {.goal = accuracy_goal::to_rounding(a_.type), .max_corrections = options_.max_refinements},
        probed));
    summary_.outcome = worst.outcome;
    summary_.refinements += worst.corrections;
    summary_.backward_error = worst.row_backward_error;
    summary_.forward_error = worst.forward_error;
    return worst.outcome == solve_outcome::converged;
  }

  void estimate_condition(const dense_factors& lu) {
    if (options_.estimate_condition)
      summary_.reciprocal_condition = lu.reciprocal_condition(one_norm(exec_, a_));
  }

  executor& exec_;
  matrix_ref a_;
  matrix_ref b_;
  matrix_ref x_;
  const mixed_options& options_;
  /// A's infinity norm, or the largest double if it overflows.
  double norm_;
  mixed_summary summary_;
};

}  // namespace

mixed_report mixed_solve(executor& exec, const matrix_ref& a, const matrix_ref& b,
                         const matrix_ref& x, const mixed_options& options) {
  for (const matrix_ref& operand : {a, b, x}) require_single(operand, "a mixed-precision solve");
  check_system(exec, a, x);
  require(b.rows == x.rows && b.cols == x.cols, "B is {} by {}, but X is {} by {}", b.rows, b.cols,
          x.rows, x.cols);
  check_input(exec, b, "the right-hand side");
  require_distinct(b, x, "the right-hand side and the solution");
  require(options.max_refinements >= 0, "the limit on refinements cannot be negative");
  if (x.empty()) return {check_diagonal(exec, a, {.unit = true}), {}};
  return mixed_solver(exec, a, b, x, options).run();
}

}  // namespace clsolve::detail

std::string clsolve::mixed_report::message(index_base base) const {
  const char* what = detail::describe(outcome());
  if (!status().ok()) return fmt::format("{}: {}", what, status().message(base));
  return ok() || !forward_error()
             ? what
             : fmt::format("{}, and {}", what,
                           detail::doubt_in_words("x", forward_error().value_or(0)));
}
