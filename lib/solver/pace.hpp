#pragma once

#include "core/numbers.hpp"

#include <vector>

namespace clsolve::detail {

/// Tells early that an iteration will not reach its tolerance in good time.
class pace {
 public:
  /// `patience` is the iterations that it may be expected to need.
  pace(extent patience, double tolerance) : patience_(patience), tolerance_(tolerance) {}

  /// Takes each iteration's relative residual in turn.
  void note(double residual);
  /// Whether its rate so far predicts too many iterations. `note` must have been called.
  bool is_hopeless() const;
  /// Whether the latter half of many iterations has not even halved the residual.
  bool has_stalled() const;

 private:
  extent patience_;
  double tolerance_;
  double latest_ = 0;
  /// The least so far, after each iteration.
  std::vector<double> least_;
};

/// The patience for a matrix of this order. On a grid, iterations grow with the side.
extent patience_for(extent size);

}  // namespace clsolve::detail
