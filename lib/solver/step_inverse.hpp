#pragma once

#include "operator/permuted.hpp"
#include "solver/system_matrix.hpp"

namespace clsolve::detail {

/// A step's factors, as an approximate inverse of the user's own matrix.
class step_inverse {
 public:
  /// Throws `error_code::out_of_memory`, before it allocates, if it needs more than `bytes`.
  /// `progress` is as in `step_input`.
  step_inverse(executor& exec, system_matrix& a, const solver_step& step,
               const solver_options& chosen, extent bytes, const phase_callback& progress);

  /// Takes the matrix's new values, and keeps the analysis.
  void refresh();

  const operator_ref& of_system() const { return of_system_; }
  /// The same, but it keeps clear of the matrix's null vectors.
  operator_ref in_complement() const;
  /// What is wrong with the factors, or nothing.
  std::optional<std::string> fault() const;

  /// Whether the matrix was reordered or scaled before it was factored.
  bool is_prepared() const { return preparation_.has_value(); }
  /// That matrix, which a dense factorization has overwritten, and its own inverse.
  const device_matrix& factored() const { return copy_ ? *copy_ : a_.on_device(); }
  const operator_ref& of_factored() const { return of_factored_; }

 private:
  void factor_dense(extent bytes);
  void factor_sparse(const solver_options& chosen, extent bytes, const phase_callback& progress);
  /// Makes or rewrites the step's own copy of the matrix.
  void upload_copy();

  executor& exec_;
  system_matrix& a_;
  solver_step step_;
  std::optional<preparation> preparation_;
  std::optional<preparation_maps> maps_;
  std::optional<device_matrix> copy_;
  operator_ref of_factored_;
  operator_ref of_system_;
};

}  // namespace clsolve::detail
