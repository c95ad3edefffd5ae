#pragma once

#include "accuracy/probe.hpp"
#include "direct/front_inverse.hpp"
#include "direct/whole_matrix.hpp"

namespace clsolve::detail {

struct analysed_matrix {
  std::shared_ptr<executor> exec;
  direct_options options;
  whole_matrix a;
  front_plan plan;
};

analysed_matrix analysis_of(executor& exec, whole_matrix a, const direct_options& options);

/// Multifrontal factors with their own copy of the matrix, which takes values in the caller's order
/// and lets solutions be refined and checked.
class checked_inverse final : public front_inverse {
 public:
  /// Factors the analysed values.
  static operator_ref make(analysed_matrix analysis, pivot_rule rule);

  struct own_matrix {
    value_collector collector;
    owned_csr matrix;
    /// Of the current values, once a solve with an unsymmetric transpose has needed it.
    std::optional<owned_csr> transpose = std::nullopt;
    /// Of the current values, once factors in single precision have left the rank in doubt.
    operator_ref in_double = nullptr;
    /// Of the current values, for A and for its transpose.
    std::array<std::optional<probe_findings>, 2> probed = {};
  };
  checked_inverse(executor& exec, std::shared_ptr<front_factors> factors,
                  std::shared_ptr<replanning> again, std::shared_ptr<own_matrix> own,
                  bool transposed)
      : front_inverse(exec, std::move(factors), std::move(again), transposed),
        own_(std::move(own)) {}

  operator_ref transposed() override;
  void refresh(const matrix_ref& values) override;
  void refactor(const matrix_ref& values) override;
  extent bytes() const override;

  /// These wait.
  direct_summary solve(const matrix_ref& b, const matrix_ref& x);
  inertia_report inertia();
  extent nullity() { return vouching_factors().null_pivots().count(); }
  /// Factors whose pivots show the rank and the inertia. Throws if there are none.
  front_factors& vouching_factors();

 private:
  const matrix_ref& collect(const matrix_ref& values);

  /// The matrix that this is the inverse of, or for a Hermitian one that matrix as it was given.
  csr_ref matrix();
  checked_inverse& in_double();
  std::string why_not(const solve_summary& worst);

  std::shared_ptr<own_matrix> own_;
  matrix_ref values_ = own_->matrix.ref().values;
};

}  // namespace clsolve::detail
