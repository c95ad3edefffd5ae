#pragma once

#include "krylov/restarts.hpp"
#include "solver/solver_state.hpp"

namespace clsolve::detail {

/// Estimates the error of the state's `x` by solving for it. The right-hand side is the residual,
/// and noise for what the residual cannot show.
class error_estimator {
 public:
  error_estimator(solver_state& state, active_step& with, operator_ref inverse)
      : s_(state), with_(with), m_(std::move(inverse)) {}

  /// Takes the residual and |A| |x|, and overwrites the second.
  void note(const work_vector& r, const work_vector& products);

  /// The largest error over x's largest element, for the x that was last noted. It took
  /// `iterations` to bring the residual to where it is. A further solve has the limit, the restart
  /// and the callback of `options`.
  double estimate(const solve_summary& solved, extent iterations, const krylov_options& options);

 private:
  /// Gives the largest element of the solution for a right-hand side, which it may overwrite.
  using solver_of_errors = std::function<double(const work_vector&)>;

  std::optional<double> from_earlier_solves(double doubt, const solver_of_errors& error_for);
  bool inverse_sees_all(extent iterations) const;
  double by_inverse(const work_vector& cause, const solve_summary& solved, extent iterations);
  double by_solving(const work_vector& cause, krylov_options options);

  solver_state& s_;
  active_step& with_;
  operator_ref m_;
  executor& exec_ = s_.ctx.executor();
  work_vector doubt_{exec_, s_.x.ref().type, s_.x.ref().rows};
  bool has_solved_ = false;
};

}  // namespace clsolve::detail
