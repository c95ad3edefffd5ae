#pragma once

#include "batch/shared_solver.hpp"
#include "solver/solver_state.hpp"

namespace clsolve::detail {

/// Very sparse factors take less time than their launches and waits do. So once such a system gets
/// new values, it is solved as a batch of one: factored, refined and checked in one launch.
class small_system {
 public:
  /// For one column. Gives nothing, and leaves x alone, if the system is not of that kind or
  /// is not solved so.
  std::optional<solver_report> solve(solver_state& s, const matrix_ref& b, const matrix_ref& x,
                                     const krylov_options& options);

  /// If so, it will probably solve the next too, which needs no inspection of the new values.
  bool has_solved_last() const { return has_solved_last_; }
  void note_other_solve() { has_solved_last_ = false; }

 private:
  void plan(solver_state& s, const solver_step& step);

  /// The step that it was last planned for.
  std::optional<solver_step> step_;
  std::optional<shared_solver> shared_;
  /// The solves in a row that the shared pivots have failed.
  int failures_ = 0;
  bool has_solved_last_ = false;
};

}  // namespace clsolve::detail
