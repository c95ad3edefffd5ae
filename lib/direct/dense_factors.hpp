#pragma once

#include "operator/operator.hpp"

namespace clsolve::detail {

enum class dense_factorization { lu, cholesky };

/// The inverse of a dense matrix, by getrf or by potrf of its lower triangle. It has no factors
/// until it is refreshed, which is done in place if the values are its own storage.
class dense_factors final : public operator_base {
 public:
  /// `storage` is square, and must outlive it.
  dense_factors(executor& exec, const matrix_ref& storage, dense_factorization kind);

  void apply(executor& exec, const matrix_ref& b, const matrix_ref& x) override;
  bool works_in_place() const override { return true; }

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

 private:
  matrix_ref factors_;
  bool cholesky_;
  device_array swaps_;
  pivot_status status_{std::make_shared<pivot_record>(pivot_finding{})};
  std::optional<double> estimate_;
};

}  // namespace clsolve::detail
