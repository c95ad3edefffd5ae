#pragma once

#include "core/numbers.hpp"

#include <vector>

namespace clsolve::detail {

/// Predicts from an iteration's residuals how far it has yet to go.
class pace {
 public:
  /// Takes each iteration's residual in turn, over the one that is wanted.
  void note(double shortfall);
  extent iterations() const { return std::ssize(least_); }

  /// The iterations that are left at the rate of the latter half. It is infinite if the residual is
  /// level, and 0 while it is too early to say.
  double remaining() const;
  /// The same, but hopeful: a residual that has not begun to fall says little, so each iteration so
  /// far foretells only a few more.
  double remaining_at_best() const;

 private:
  /// The least so far, after each iteration.
  std::vector<double> least_;
};

}  // namespace clsolve::detail
