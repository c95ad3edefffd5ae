#pragma once

#include "operator/operator.hpp"

namespace clsolve::detail {

/// Of the worst column. Refinement aims at the first, and can settle for the second.
struct backward_errors {
  double strict = 0;
  double relaxed = strict;
};

/// Sets R = B - A X, for a column-major R.
using residual_measure = std::function<backward_errors(executor&, const matrix_ref& b,
                                                       const matrix_ref& x, const matrix_ref& r)>;

/// It measures ||b - A x|| / (||A|| ||x||) in the infinity norm, given A's.
residual_measure normwise_measure(operator_ref a, double norm);

struct refinement_goal {
  /// The backward error at which to stop, and the one that still counts as accurate.
  double aim = 0;
  double enough = aim;
  int most_corrections = 0;
};

/// The inverse of A, from an approximate one that works in place, by iterative refinement. It stops
/// when the backward error reaches the aim, or a correction fails to halve it. One that does harm
/// is left out. Applying it waits.
class refined_inverse final : public operator_wrapper {
 public:
  struct result {
    bool accurate = false;
    int corrections = 0;
    /// The strict one, unless only the relaxed one is accurate.
    double backward_error = 0;
  };

  refined_inverse(const operator_ref& approximate, residual_measure measure, refinement_goal goal)
      : operator_wrapper(approximate), measure_(std::move(measure)), goal_(goal) {}

  void apply(executor& exec, const matrix_ref& b, const matrix_ref& x) override;
  bool works_in_place() const override { return false; }
  /// It takes about two corrections.
  double work() const override { return 3 * inner()->work(); }

  /// Of the last `apply`.
  const result& last() const { return last_; }

 private:
  residual_measure measure_;
  refinement_goal goal_;
  result last_;
};

}  // namespace clsolve::detail
