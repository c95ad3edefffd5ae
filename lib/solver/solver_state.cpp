#include "solver/solver_state.hpp"

#include "solver/direct_step.hpp"

namespace clsolve::detail {
namespace {

/// For a matrix that has just got new values.
void keep_step_if_it_suits(solver_state& s, const matrix_facts& before) {
  const matrix_facts& now = s.matrix.facts();
  std::optional<active_step> kept = std::exchange(s.current, std::nullopt);
  const bool lost_structure = (before.hermitian && !now.hermitian) ||
                              (before.symmetric && !now.symmetric && !before.hermitian) ||
                              (before.lower_triangular && !now.lower_triangular) ||
                              (before.upper_triangular && !now.upper_triangular);
  // Sparse factors of a dense matrix have the pattern of its old zeros.
  if (!kept || lost_structure || (s.matrix.is_dense() && !is_dense(kept->step.method))) return;
  // Factoring can fail, so it is left to the next solve, which has other steps to fall back on.
  kept->stale = true;
  kept->patient = false;
  kept->amplification = kept->amplification_anywhere = std::nullopt;
  s.current = std::move(kept);
}

}  // namespace

void take_new_values(solver_state& s, any_host_matrix a) {
  const matrix_facts before = s.matrix.facts();
  s.matrix.refresh(std::move(a), s.options);
  keep_step_if_it_suits(s, before);
}

void take_new_values(solver_state& s, const csr_ref& a) {
  const matrix_facts before = s.matrix.facts();
  if (!s.matrix.refresh_on_device(a, s.options))
    return take_new_values(s, read_matrix(s.ctx.executor(), a));
  keep_step_if_it_suits(s, before);
  s.ctx.finish();
}

void solve_outright(solver_state& s, const matrix_ref& b, const matrix_ref& x) {
  executor& exec = s.ctx.executor();
  const active_step& with = s.current.value();  // NOLINT(bugprone-unchecked-optional-access)
  if (!is_sparse_direct(with.step.method)) return with.inverse->in_complement()->apply(exec, b, x);
  const null_space* null = s.matrix.null_vectors();
  const operator_ref& fronts = with.inverse->of_factored();
  solve_with_fronts(exec, fronts, null != nullptr ? null->around(fronts) : fronts,
                    with.inverse->factored().csr(), b, x);
}

}  // namespace clsolve::detail
