#pragma once

#include "core/numbers.hpp"

#include <vector>

namespace clsolve::detail {

/// Predicts from an iteration's residuals how far it has yet to go.
class pace {
 public:
  /// A residual that has not begun to fall says little, so each iteration so far is taken to
  /// foretell at most `most_per_iteration` more.
  pace(double tolerance, double most_per_iteration)
      : tolerance_(tolerance), most_per_iteration_(most_per_iteration) {}

  /// Takes each iteration's relative residual in turn.
  void note(double residual);
  /// The iterations that are left at the rate of the latter half, or 0 while it is too early to
  /// say.
  double remaining() const;
  /// Whether the residual has grown past recovery. `note` must have been called.
  bool has_blown_up() const;
  /// Whether the latter half of many iterations has not even halved the residual.
  bool has_stalled() const;

 private:
  double tolerance_;
  double most_per_iteration_;
  double latest_ = 0;
  /// The least so far, after each iteration.
  std::vector<double> least_;
};

/// The iterations with ILU(0) that are worth waiting for before fill is tried, for a matrix of this
/// order. On a grid they grow with the side.
extent patience_for(extent size);

}  // namespace clsolve::detail
