#pragma once

#include "direct/front_factors.hpp"
#include "operator/operator.hpp"

namespace clsolve::detail {

/// The inverse of a matrix, or of its transpose, from multifrontal factors.
class front_inverse : public operator_base {
 public:
  front_inverse(executor& exec, std::shared_ptr<front_factors> factors, bool transposed = false)
      : operator_base(factors->outline().size, factors->outline().size, exec.shared_from_this()),
        factors_(std::move(factors)),
        transposed_(transposed) {}

  void apply(executor& /*exec*/, const matrix_ref& b, const matrix_ref& x) override {
    factors_->solve(b, x, transposed_);
  }
  bool works_in_place() const override { return true; }
  operator_ref transposed() override {
    return std::make_shared<front_inverse>(*owner(), factors_, !transposed_);
  }
  void refresh(const matrix_ref& values) override { factors_->factor(values); }

  pivot_finding first_fault() override { return factors_->tallies().first_fault; }
  extent boosted_pivots() const override { return factors_->tallies().boosted; }
  operator_notes notes() const override {
    const front_outline& o = factors_->outline();
    return {.shift = o.kind == factorization::cholesky ? std::optional(factors_->rule().shift)
                                                       : std::nullopt,
            .ordering = o.figures.ordering};
  }
  extent bytes() const override { return factors_->bytes(); }
  double work() const override {
    const front_outline& o = factors_->outline();
    return 2.0 * static_cast<double>(o.figures.entries) / o.sides();
  }

  front_factors& factors() const { return *factors_; }
  bool is_transposed() const { return transposed_; }

 protected:
  const std::shared_ptr<front_factors>& shared_factors() const { return factors_; }

 private:
  std::shared_ptr<front_factors> factors_;
  bool transposed_;
};

}  // namespace clsolve::detail
