#pragma once

#include "accuracy/iterate.hpp"
#include "accuracy/pace.hpp"

namespace clsolve::detail {

/// What one column of an iterate still needs.
struct demand {
  /// The factor by which its residual should fall. 1 or more means that it needs nothing.
  double reduction = 1;
  /// What each correction by complete factors has to halve, or else they end.
  double size = HUGE_VAL;
  /// Whether x would do as it is, so that a stall is no reason to turn to GMRES.
  bool is_enough = false;
};

struct iteration_news {
  /// Of this refinement.
  extent iterations;
  /// The method's running estimate of the norm of the residual.
  double residual;
  /// Towards the present demand.
  const pace& rate;
};

struct refinement_limits {
  /// Of a Krylov method, and the corrections after the first by complete factors alone.
  extent iterations = 0;
  int corrections = 60;
  /// Called after each iteration. Returning false cancels.
  std::function<bool(const iteration_news&)> keep_going = nullptr;
};

/// Iterative refinement: adds to x what M, or a Krylov method with M, makes of its residual, for as
/// long as that is demanded and helps. Every x that the library judges is improved by this loop.
class refinement {
 public:
  refinement(iterate& x, refinement_limits limits) : x_(x), limits_(std::move(limits)) {}

  /// `ask` gives each column's demand, and is always the last to see x.
  void run(const std::function<list<demand>()>& ask);

  /// Why it could not go on, if it could not.
  std::optional<solve_outcome> stopped() const { return stopped_; }
  extent iterations() const { return iterations_; }
  int corrections() const { return corrections_; }
  /// The sum of the gains of its Krylov runs, with 1 for each plain correction.
  double gain() const { return gain_; }

 private:
  index_list choose_columns(const list<demand>& demands);
  void iterate_by(double reduction);
  std::optional<solve_outcome> why_stuck(const krylov_run& run, double before, extent length,
                                         bool broke_down) const;
  void accelerate();
  krylov_run run_once(const matrix_ref& r, double norm, double target, const work_vector& d);

  iterate& x_;
  const linear_system& system_ = x_.system();
  refinement_limits limits_;
  std::optional<krylov_inverse> krylov_;
  pace rate_;
  /// Each column's last demand's size, or zero once it has stalled.
  list<double> sizes_;
  std::optional<solve_outcome> stopped_;
  extent iterations_ = 0;
  int corrections_ = 0;
  double gain_ = 0;
};

}  // namespace clsolve::detail
