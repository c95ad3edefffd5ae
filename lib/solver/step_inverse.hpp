#pragma once

#include "direct/front_inverse.hpp"
#include "operator/permuted.hpp"
#include "solver/system_matrix.hpp"

namespace clsolve::detail {

/// A step's factors, as an approximate inverse of the user's own matrix.
class step_inverse {
 public:
  /// Throws `error_code::out_of_memory`, before it allocates, if it needs more than `bytes`.
  /// Long work asks `progress` now and then, and throws `error_code::cancelled`.
  step_inverse(executor& exec, system_matrix& a, const solver_step& step,
               const solver_options& chosen, extent bytes, const phase_callback& progress);

  /// Takes the matrix's new values, and keeps the analysis.
  void refresh();

  /// Sparse factors first keep pivots that miss the threshold test, since refinement mostly makes
  /// up for them. This searches for others if they have, and returns whether they had.
  bool find_other_pivots(const phase_callback& progress);

  const operator_ref& of_system() const { return of_system_; }
  /// The same for A's transpose. Throws `error_code::unsupported` if the preconditioner has none.
  const operator_ref& of_transpose();
  /// What is wrong with the factors, or nothing.
  std::optional<std::string> fault() const;

  /// Of a sparse direct step.
  front_factors& fronts() const { return dynamic_cast<front_inverse&>(*of_factored_).factors(); }

 private:
  /// The matrix that is factored. Dense factors overwrite it.
  const device_matrix& factored() const { return copy_ ? *copy_ : a_.on_device(); }
  operator_ref make_fronts(const solver_options& chosen, extent bytes,
                           const phase_callback& progress);
  void factor_dense(extent bytes);
  void factor_sparse(const solver_options& chosen, extent bytes, const phase_callback& progress);
  /// Makes or rewrites the step's own copy of the matrix.
  void make_copy();

  executor& exec_;
  system_matrix& a_;
  solver_step step_;
  std::optional<preparation> preparation_;
  std::optional<preparation_maps> maps_;
  std::optional<device_matrix> copy_;
  /// What multigrid was made with.
  std::optional<preconditioner_options> of_levels_;
  /// For its levels, if the matrix is dense.
  std::optional<device_matrix> sparse_transpose_;
  operator_ref of_factored_;
  operator_ref of_system_;
  operator_ref of_transpose_;
};

}  // namespace clsolve::detail
