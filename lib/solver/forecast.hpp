#pragma once

#include "solver/registry.hpp"

namespace clsolve::detail {

/// In seconds of a nominal device. Only their ratios mean anything.
struct step_cost {
  /// What a pattern needs once, what each set of values needs, and what each right-hand side does.
  double analysis = 0;
  double set_up = 0;
  double solve = 0;
  /// Of an iterative step.
  double iteration = 0;

  double total(double solves) const { return analysis + set_up + solves * solve; }
};

/// Predicts the time of each step from counts, so the same system always gets the same answer.
/// docs/solver.md says how the constants were found.
class forecast {
 public:
  forecast(matrix_analysis& matrix, const solver_options& options, const device_profile& profile,
           element_type type);

  /// To gain this many digits.
  step_cost of_iteration(const solver_step& step, double digits) const;
  /// With `ordered`, the fill-reducing order is at hand.
  step_cost of_factors(const solver_step& step, factor_size size, bool ordered) const;
  /// From the survey alone. It can be ten times out on a mesh, and says little of a network.
  factor_size guess_size(const solver_step& step) const;

 private:
  /// Both are for eight digits.
  double iterations_with_levels(const solver_step& step) const;
  double iterations_with_triangles(const solver_step& step) const;
  double launches_in_triangles(const solver_step& step) const;

  matrix_analysis& matrix_;
  bool has_modes_;
  bool has_blocks_;
  bool on_cpu_;
  double rows_;
  double entries_;
  double scalar_bytes_;
  /// The seconds of a byte, a multiply-add in a large product, and a launch.
  double byte_;
  double multiply_add_;
  double launch_;
  /// Those of a pass over the matrix and a few vectors.
  double pass_;
};

}  // namespace clsolve::detail
