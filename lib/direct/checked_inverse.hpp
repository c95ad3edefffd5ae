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

/// The matrix that a caller's entries stand for, in this kind of factorization.
whole_matrix whole_for(any_host_matrix a, const direct_options& options);
whole_matrix whole_for(executor& exec, const csr_ref& a, const direct_options& options);
/// Throws unless the options are in range, and the matrix suits them.
void check_analysis(const executor& exec, const whole_matrix& a, const direct_options& options);
/// With `kept` unknowns `a` is masked, and `border_bytes` count against the memory too.
analysed_matrix analysis_of(executor& exec, whole_matrix a, const direct_options& options,
                            const index_list& kept = {}, extent border_bytes = 0);

/// Makes `summary` a failure if the result is not finite. Waits.
direct_summary unless_not_finite(executor& exec, direct_summary summary, const matrix_ref& result);

/// Multifrontal factors with their own copy of the matrix, which takes values in the caller's order
/// and lets solutions be refined and checked.
class checked_inverse final : public front_inverse {
 public:
  /// Factors the analysed values.
  static std::shared_ptr<checked_inverse> make(
      analysed_matrix analysis, pivot_rule rule,
      const std::shared_ptr<front_border>& border = nullptr);

  struct own_matrix {
    value_collector collector;
    owned_csr matrix;
    /// Of the current values, once a solve with an unsymmetric transpose has needed it.
    std::optional<owned_csr> transpose = std::nullopt;
    /// Of the current values, once factors in single precision have not been enough.
    operator_ref in_double = nullptr;
    /// Of the current values, for A and for its transpose.
    std::array<std::optional<probe_findings>, 2> probed = {};
    std::optional<double> error_of_a_solve = std::nullopt;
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
  signed_logarithm determinant();
  void solve_with_factor(const matrix_ref& b, const matrix_ref& x, bool adjoint);
  direct_summary inverse_diagonal(const matrix_ref& result);
  direct_summary inverse_entries(const matrix_ref& result);
  /// The verdict on a result of these factors that is not refined.
  direct_summary judge_unrefined(const matrix_ref& result);

  /// The matrix that this is the inverse of, or for a Hermitian one that matrix as it was given.
  csr_ref matrix();

 private:
  const matrix_ref& collect(const matrix_ref& values);

  /// For factors in full precision, within the memory that these leave.
  direct_options options_for_more_factors() const;
  checked_inverse& in_double();
  /// These or those. Throws if their status is not ok.
  checked_inverse& in_full_precision();
  void require_regular();
  void require_a_digit(std::string_view result);
  double error_of_a_solve();
  direct_summary find_inverse(list<wanted_entry> wanted, const matrix_ref& result);
  std::string why_not(const solve_summary& worst);

  std::shared_ptr<own_matrix> own_;
  matrix_ref values_ = own_->matrix.ref().values;
};

}  // namespace clsolve::detail
