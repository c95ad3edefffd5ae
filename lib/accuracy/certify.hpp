#pragma once

#include "accuracy/null_space.hpp"
#include "accuracy/probe.hpp"
#include "accuracy/verdict.hpp"

namespace clsolve::detail {

/// What a solve is to reach.
struct accuracy_goal {
  /// For the norm of the residual, over b's or by itself. Zero for both asks for rounding.
  double tolerance = 0;
  double absolute_tolerance = 0;
  /// What an iteration aims for if it can, where that is below the tolerance.
  double aim = tolerance;
  /// The error is to be at most `error_per_tolerance` times this.
  double error_tolerance = tolerance;
  /// Without this, the residual alone decides.
  bool judges_error = true;
  /// Without this, M is trusted, and no estimate is reported.
  bool probes = true;
  /// For rows that fall short on their own scale.
  row_scale rows = row_scale::of_parts;

  /// `type` is that of the caller's numbers.
  static accuracy_goal of(const krylov_options& options, element_type type);
  /// For a direct method that takes no tolerance.
  static accuracy_goal to_rounding(element_type type) {
    return {.error_tolerance = default_tolerance(type)};
  }
  /// The relative residual at which one of the two tolerances is met.
  double overall(double b_norm) const {
    return b_norm > 0 ? std::max(tolerance, absolute_tolerance / b_norm) : tolerance;
  }
};

struct solve_news {
  /// Those on x itself so far, and its relative residual.
  extent iterations;
  double relative_residual;
  /// Whether this iteration was the probe's.
  bool is_probe;
  const pace& rate;
};

struct certify_terms {
  accuracy_goal goal;
  /// Whether X holds a guess, for an iteration.
  bool has_guess = false;
  /// As in `refinement_limits`. The probe has at least the default of its own.
  extent max_iterations = 100;
  int max_corrections = refinement_limits().corrections;
  /// Called after each iteration. Returning false cancels.
  std::function<bool(const solve_news&)> keep_going = nullptr;
  /// What was taken from the caller's b to make this one.
  out_of_reach unreachable = {};
};

constexpr extent default_iteration_limit = 1000;
/// Complete factors take up to this many columns together. It is a whole number of any kernel's
/// bundles.
constexpr extent widest_block = 48;

/// Solves A X = B, estimates the error, and gives the verdict on each column of each member in
/// turn. An iteration takes one column. `probed` is filled in when it is first needed, and holds
/// until A or M changes. Waits.
std::vector<solve_summary> certified_solve(const linear_system& system, const paired_columns& b,
                                           const paired_columns& x, const certify_terms& terms,
                                           std::optional<probe_findings>& probed);

/// For a method that takes no tolerance: the worst of several outcomes, which is `converged` if all
/// are solved, with the worst of each figure.
solve_summary worst_of(std::span<const solve_summary> summaries);

/// Throws unless each is in its range.
void check_options(const krylov_options& options);

}  // namespace clsolve::detail
