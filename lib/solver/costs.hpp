#pragma once

#include "methods/registry.hpp"
#include "solver/inspect.hpp"

namespace clsolve::detail {

/// In seconds.
struct step_cost {
  /// What a pattern needs once, what each set of values needs, and what each right-hand side does.
  double analysis = 0;
  double set_up = 0;
  double solve = 0;
  /// Of an iterative step, or of a round of refinement.
  double iteration = 0;

  double total(double solves) const { return analysis + set_up + solves * solve; }
};

/// What factors in single precision may take, before those in double would have been cheaper.
struct single_allowance {
  /// Of refinement, for one right-hand side.
  int rounds = 100;
  /// Right-hand sides, for one set of values.
  double solves = HUGE_VAL;
};

/// Prices each step from its counted work and the profile's rates, never from the clock, so the
/// same system always gets the same answer.
class cost_model {
 public:
  cost_model(matrix_analysis& matrix, const solver_options& options, const device_profile& profile,
             element_type type);

  /// What theory promises of a step on a matrix that suits it, to gain this many digits. It only
  /// decides which is tried first: from then on, its progress does.
  double hoped_iterations(const solver_step& step, double digits) const;
  /// Whether it is multigrid with hints that should make it quick.
  bool gains_from_modes(const solver_step& step) const;
  /// `work` is that of the preconditioner, if it has been made.
  step_cost of_iteration(const solver_step& step, double iterations, double work = 0) const;
  /// With `ordered`, the fill-reducing order is at hand.
  step_cost of_factors(const solver_step& step, factor_size size, bool ordered) const;
  /// From the survey alone. It can be ten times out on a mesh, and says little of a network.
  factor_size guess_size(const solver_step& step) const;

 private:
  double launches_in_triangles(const solver_step& step) const;

  matrix_analysis& matrix_;
  bool has_modes_;
  bool has_blocks_;
  bool on_cpu_;
  double rows_;
  double entries_;
  element_type type_;
  /// The seconds of a byte, of a multiply-add in a large product in each precision, and of a
  /// launch.
  double byte_;
  double in_single_;
  double in_double_;
  double launch_;
  /// Those of a pass over the matrix and a few vectors.
  double pass_;
};

}  // namespace clsolve::detail
