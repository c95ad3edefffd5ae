#pragma once

#include "operator/operator.hpp"

namespace clsolve::detail {

/// The inverse of A, from an approximate one that works in place, by iterative refinement. It stops
/// at a backward error of sqrt(n + 8) unit roundoffs, or when a correction fails to halve that
/// error. Applying it waits.
class refined_inverse final : public operator_wrapper {
 public:
  struct result {
    bool accurate = false;
    int corrections = 0;
    /// The largest ||b - A x|| / (||A|| ||x||) among the columns, in the infinity norm.
    double backward_error = 0;
  };

  /// `norm` is A's infinity norm.
  refined_inverse(operator_ref a, double norm, const operator_ref& approximate,
                  int most_corrections)
      : operator_wrapper(approximate),
        a_(std::move(a)),
        norm_(norm),
        most_corrections_(most_corrections) {}

  void apply(executor& exec, const matrix_ref& b, const matrix_ref& x) override;
  bool works_in_place() const override { return false; }
  /// It takes about two corrections.
  double work() const override { return 3 * (inner()->work() + a_->work()); }

  /// Of the last `apply`.
  const result& last() const { return last_; }

 private:
  double backward_error(executor& exec, const matrix_ref& x, const matrix_ref& residual) const;

  operator_ref a_;
  double norm_;
  int most_corrections_;
  result last_;
};

}  // namespace clsolve::detail
