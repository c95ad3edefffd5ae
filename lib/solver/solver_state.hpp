#pragma once

#include "accuracy/certify.hpp"
#include "solver/costs.hpp"
#include "solver/earlier_solutions.hpp"
#include "solver/renewal.hpp"
#include "solver/step_inverse.hpp"

namespace clsolve::detail {

/// A step, with its factors.
struct active_step {
  solver_step step;
  std::unique_ptr<step_inverse> inverse;
  /// Whether there have been new values since its last solve.
  bool stale = false;
  /// The iterations of its last solve.
  extent iterations = 0;
  /// For A, and for its transpose.
  std::array<std::optional<probe_findings>, 2> probed = {};

  /// For factors that are on trial in single precision, and the solves with these values.
  single_allowance allowance = {};
  double solves = 0;

  renewal_policy renewal = {};
  guess_policy guessing = guess_policy();

  bool is_up_to_date() const { return !stale && !renewal.is_behind(); }
  /// Makes the factors those of the matrix's values.
  void renew();
  bool is_worn_out_by(extent columns) const {
    return solves + static_cast<double>(columns) > std::max(allowance.solves, 1.0);
  }
  std::optional<probe_findings>& findings(bool transposed) { return probed.at(transposed ? 1 : 0); }
  /// With what its factors show.
  attempt_summary record(std::string rationale) const;
};

/// What a `solver` keeps from one solve to the next.
struct solver_state {
  solver_state(const context& on, any_host_matrix a, const solver_options& given,
               std::optional<device_matrix> copy = std::nullopt)
      : ctx(on), options(given), matrix(on.executor(), std::move(a), given, std::move(copy)) {}

  /// These are as `system_matrix::refresh`, `refresh_on_device` and `finish_inspection`.
  void take_new_values(any_values values, const matrix_ref& copy = {}, bool may_put_off = false);
  bool take_new_values(const csr_ref& a);
  void finish_inspection();

  /// `type` is that of the caller's numbers.
  accuracy_goal goal_for(const krylov_options& given, element_type type) const;
  /// As in `null_space`, if there are such vectors, for a b on the host.
  out_of_reach bring_into_range(element_type type, void* b, double tolerance) const;
  /// A or its transpose, with a step that has been set up.
  linear_system system_for(active_step& with, bool transposed, extent restart);
  /// Adds what every report has from the solver.
  solver_report report_of(solve_summary summary, std::vector<solver_attempt> attempts,
                          std::optional<double> reciprocal_condition,
                          const krylov_options& given) const;

  context ctx;
  solver_options options;
  system_matrix matrix;
  /// What is being tried, or else what last solved a system.
  std::optional<active_step> current;
  earlier_solutions earlier;
  /// The right-hand sides that took a step.
  extent solves = 0;
  /// Whether factors that were to replace a step that worked have done no better.
  bool has_tried_better = false;

 private:
  void keep_step_if_it_suits(const matrix_facts& before);
};

}  // namespace clsolve::detail
