#pragma once

#include "core/numbers.hpp"

namespace clsolve::detail {

/// The iterations of one solve, on x and in the probe.
struct solve_effort {
  extent on_x = 0;
  extent on_probe = 0;
};

/// Decides when a preconditioner or factors of earlier values are renewed. Their *waste* is the
/// iterations that a solve takes beyond those that it took when they were new. As with any
/// equipment that wears, they are kept while the last waste is below the mean cost so far.
class renewal_policy {
 public:
  /// They are always renewed.
  renewal_policy() = default;
  /// For a set-up that costs as much as so many iterations.
  explicit renewal_policy(double set_up) : set_up_(set_up) {}

  /// Whether they are of earlier values than the matrix's.
  bool is_behind() const { return is_behind_; }

  /// Before each solve with values that they were not made from, which may take so many iterations.
  /// If it returns false, the caller renews them.
  bool keeps(bool has_new_values, extent allowed);
  /// Whether a solve that is under way has wasted more than a set-up costs.
  bool is_overdue(solve_effort so_far) const { return is_behind_ && waste_of(so_far) > set_up_; }

  void note_solved(solve_effort effort);
  /// For a solve that they could not finish. Each such failure in a row doubles the sets of values
  /// that pass before any are kept again.
  void note_failed();
  void note_renewed();

 private:
  double waste_of(solve_effort effort) const;

  double set_up_ = 0;
  bool is_behind_ = false;
  /// Since the last set-up: the first solve, all solves, and their waste.
  solve_effort when_new_;
  double solves_ = 0;
  double waste_ = 0;
  double last_waste_ = 0;
  /// Values that stay would repay a set-up for ever.
  double waste_on_these_values_ = 0;
  extent pause_ = 0;
  extent next_pause_ = 1;
};

}  // namespace clsolve::detail
