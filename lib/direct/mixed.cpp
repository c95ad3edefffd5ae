#include <clsolve/condition.hpp>
#include <clsolve/dense.hpp>
#include <clsolve/mixed.hpp>

#include "blas/convert.hpp"
#include "blas/copy.hpp"
#include "blas/gemm.hpp"
#include "blas/trsm.hpp"
#include "blas/vector.hpp"
#include "core/fail.hpp"
#include "lapack/lange.hpp"
#include "runtime/validation.hpp"

#include <algorithm>
#include <cmath>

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
        norm_(std::min(one_norm(exec, a.transposed()), std::numeric_limits<double>::max())),
        swaps_(exec, element_type::int32, a.rows),
        residual_(exec, a.type, b.rows, b.cols),
        residual_sizes_(exec, element_type::float64, b.cols) {}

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
    const matrix_ref lu = by_columns ? copy.ref() : copy.ref().transposed();
    const pivot_status status = lu_factor(exec_, lu, swaps_.ref());
    summary_.fallback = status.ok() ? mixed_fallback::stalled : mixed_fallback::bad_pivot;
    if (!status.ok()) return std::nullopt;

    const scratch correction(exec_, type, b_.rows, b_.cols);
    const bool refined = refine([&](bool add) {
      to_single_precision(exec_, residual_.ref(), correction.ref(), residual_sizes_.memory());
      lu_solve(exec_, lu, swaps_.ref(), correction.ref(), operation::plain);
      to_double_precision(exec_, correction.ref(), residual_.ref(), residual_sizes_.memory());
      axpby(exec_, 1, residual_.ref(), add ? 1 : 0, x_);
    });
    if (!refined) return std::nullopt;
    estimate_condition(lu);
    // These factors cannot tell such a matrix from a singular one.
    const bool beyond = summary_.reciprocal_condition.value_or(1) < epsilon_of(type) / 2;
    summary_.fallback = beyond ? mixed_fallback::ill_conditioned : mixed_fallback::none;
    return beyond ? std::nullopt : std::optional(status);
  }

  mixed_report in_double(mixed_fallback why) {
    summary_.fallback = why;
    // Not from the workspace, which would keep this rare and large array for good.
    const device_array copy(exec_, a_.type, a_.rows * a_.cols);
    const matrix_ref lu{copy.ref().memory, a_.type, a_.rows, a_.cols, 1, a_.rows};
    lacpy(exec_, a_, lu);
    const pivot_status status = lu_factor(exec_, lu, swaps_.ref());
    summary_.accurate = false;
    summary_.reciprocal_condition.reset();
    summary_.backward_error = std::numeric_limits<double>::quiet_NaN();
    if (!status.ok()) return {status, summary_};

    // Refining with these factors too repairs what pivot growth spoils.
    refine([&](bool add) {
      lu_solve(exec_, lu, swaps_.ref(), residual_.ref(), operation::plain);
      if (!add) return lacpy(exec_, residual_.ref(), x_);
      axpby(exec_, 1, residual_.ref(), 1, x_);
    });
    estimate_condition(lu);
    return {status, summary_};
  }

  /// `correct(add)` solves for the residual, and adds the result to X or stores it there.
  /// Returns whether the backward error reached its goal.
  bool refine(const std::function<void(bool)>& correct) {
    const double goal = std::sqrt(static_cast<double>(a_.rows) + 8) * epsilon_of(a_.type) / 2;
    lacpy(exec_, b_, residual_.ref());
    column_maxima(exec_, b_, residual_sizes_);
    double previous = HUGE_VAL;
    for (int step = 0; step <= options_.max_refinements; ++step) {
      correct(step > 0);
      summary_.refinements += step > 0 ? 1 : 0;
      const double error = summary_.backward_error = measure();
      summary_.accurate = error <= goal;
      if (summary_.accurate || !(error < previous / 2)) break;
      previous = error;
    }
    return summary_.accurate;
  }

  /// Computes the residual and its sizes, and returns the worst column's backward error.
  double measure() {
    const std::vector<double> x_sizes = column_maxima(exec_, x_, residual_sizes_);
    lacpy(exec_, b_, residual_.ref());
    gemm(exec_, a_, x_, residual_.ref());
    const std::vector<double> sizes = column_maxima(exec_, residual_.ref(), residual_sizes_);
    double worst = 0;
    for (std::size_t j = 0; j < sizes.size(); ++j) {
      const double error = sizes[j] == 0 ? 0 : sizes[j] / norm_ / x_sizes[j];
      if (std::isnan(error) || error > worst) worst = error;
    }
    return worst;
  }

  void estimate_condition(const matrix_ref& lu) {
    if (options_.estimate_condition)
      summary_.reciprocal_condition = lu_reciprocal_condition(exec_, lu, one_norm(exec_, a_));
  }

  executor& exec_;
  matrix_ref a_;
  matrix_ref b_;
  matrix_ref x_;
  const mixed_options& options_;
  /// A's infinity norm, or the largest double if it overflows.
  double norm_;
  scratch swaps_;
  scratch residual_;
  scratch residual_sizes_;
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
  mixed_report report = mixed_solver(exec, a, b, x, options).run();
  exec.save_programs();
  return report;
}

}  // namespace clsolve::detail
