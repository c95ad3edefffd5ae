#pragma once

#include <clsolve/dense.hpp>

#include "operator/operator.hpp"

namespace clsolve::detail {

/// The last scales the rows first, since partial pivoting goes by their size.
enum class dense_factorization { lu, cholesky, equilibrated_lu };

/// The inverse of a dense matrix, or of each of a batch, by getrf or by potrf of its lower
/// triangle. It has no factors until it is refreshed, which is done in place if the values are its
/// own storage.
class dense_factors final : public operator_base {
 public:
  /// `storage` is square, and must outlive it.
  dense_factors(executor& exec, const matrix_ref& storage, dense_factorization kind);

  void apply(executor& exec, const matrix_ref& b, const matrix_ref& x) override;
  bool works_in_place() const override { return true; }

  operator_ref transposed() override;

  void refresh(const matrix_ref& values) override;
  /// Also estimates the condition.
  void refactor(const matrix_ref& values) override;
  /// From the factors, and the 1-norm that the matrix had. Waits.
  double reciprocal_condition(double norm) const;

  pivot_finding first_fault() override { return {status_.fault(), status_.row()}; }
  pivot_status status() override { return status_; }
  operator_notes notes() const override { return {.reciprocal_condition = estimate_}; }
  extent bytes() const override { return bytes_of(swaps_); }
  double work() const override { return static_cast<double>(rows()) * static_cast<double>(rows()); }

  /// Overwrites X with its solution, for A or its transpose.
  void solve(const matrix_ref& x, operation op) const;

 private:
  void equilibrate(const matrix_ref& rows) const;

  matrix_ref factors_;
  bool cholesky_;
  device_array swaps_;
  std::optional<scratch> row_sizes_;
  pivot_status status_{std::make_shared<pivot_record>(pivot_finding{})};
  std::optional<double> estimate_;
};

}  // namespace clsolve::detail
