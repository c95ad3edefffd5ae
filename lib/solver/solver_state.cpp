#include "solver/solver_state.hpp"

#include "solver/candidates.hpp"

namespace clsolve::detail {

attempt_summary active_step::record(std::string rationale) const {
  const operator_notes notes = inverse->of_system()->notes();
  attempt_summary made{.step = step,
                       .reason = "",
                       .shift = is_iterative(step.method) ? notes.shift : std::nullopt,
                       .hierarchy = notes.hierarchy,
                       .rationale = std::move(rationale)};
  made.step.ordering = notes.ordering.value_or(step.ordering);
  return made;
}

void active_step::renew() {
  inverse->refresh();
  renewal.note_renewed();
  probed = {};
  solves = 0;
}

void solver_state::keep_step_if_it_suits(const matrix_facts& before) {
  const matrix_facts& now = matrix.facts();
  const bool lost_structure = (before.hermitian && !now.hermitian) ||
                              (before.symmetric && !now.symmetric && !before.hermitian) ||
                              (before.lower_triangular && !now.lower_triangular) ||
                              (before.upper_triangular && !now.upper_triangular);
  if (!current) return;
  // Sparse factors of a dense matrix have the pattern of its old zeros.
  if (lost_structure || (matrix.is_dense() && !is_dense(current->step.method)))
    return current.reset();
  // Factoring can fail, so it is left to the next solve, which has other steps to fall back on.
  current->stale = true;
  current->probed = {};
  current->solves = 0;
}

void solver_state::take_new_values(any_values values, const matrix_ref& copy, bool may_put_off) {
  const matrix_facts before = matrix.facts();
  matrix.refresh(std::move(values), options, copy, may_put_off);
  keep_step_if_it_suits(before);
}

void solver_state::finish_inspection() {
  if (matrix.is_inspected()) return;
  const matrix_facts before = matrix.facts();
  matrix.finish_inspection(options);
  keep_step_if_it_suits(before);
}

bool solver_state::take_new_values(const csr_ref& a) {
  const matrix_facts before = matrix.facts();
  if (!matrix.refresh_on_device(a, options)) return false;
  keep_step_if_it_suits(before);
  ctx.finish();
  return true;
}

accuracy_goal solver_state::goal_for(const krylov_options& given, element_type type) const {
  accuracy_goal goal = accuracy_goal::of(given, type);
  goal.probes = options.estimate_error;
  // Single precision's default tolerance is a hundred epsilons, and a few iterations more are
  // cheap.
  if (!is_double(type) && !given.relative_tolerance) goal.aim /= 10;
  return goal;
}

out_of_reach solver_state::bring_into_range(element_type type, void* b, double tolerance) const {
  const null_space* null = matrix.null_vectors();
  if (null == nullptr || !null->is_two_sided()) return {};
  return null->bring_into_range(type, b, tolerance / 100);
}

linear_system solver_state::system_for(active_step& with, bool transposed, extent restart) {
  const device_matrix& a = transposed ? matrix.transpose_on_device() : matrix.on_device();
  linear_system system{.exec = ctx.executor(),
                       .a = a.as_operator(),
                       .m = transposed ? with.inverse->of_transpose() : with.inverse->of_system(),
                       .residuals = a.residuals()};
  if (is_iterative(with.step.method)) {
    system.iteration = {entry_of(with.step.method).iteration, restart, true};
  } else if (with.renewal.is_behind()) {
    system.iteration = {entry_of(solver_method::gmres).iteration, restart, true};
  } else if (is_on_trial(with.step, options)) {
    system.rounds_on_trial = with.allowance.rounds;
  }
  const null_space* null = matrix.null_vectors();
  if (null == nullptr) {
    system.m_matrix_sign = matrix.facts().m_matrix_sign;
    system.longest_row = matrix.is_dense() ? matrix.facts().size : a.csr().longest_row;
  } else if (!transposed || null->is_two_sided()) {
    null->keep_clear(system);
    // Multigrid takes out a constant itself.
    if (!preconditioner_of(with.step).has_levels || !null->is_one_constant())
      system.m = null->around(system.m);
  }
  return system;
}

solver_report solver_state::report_of(solve_summary summary, std::vector<solver_attempt> attempts,
                                      std::optional<double> reciprocal_condition,
                                      const krylov_options& given) const {
  summary.nullity = matrix.nullity();
  if (!attempts.empty())
    summary.unused_options =
        unused_options(options, given, attempts.back().summary(), matrix.type());
  return {summary, std::move(attempts), reciprocal_condition};
}

}  // namespace clsolve::detail
