#include "solver/direct_step.hpp"

#include "direct/front_inverse.hpp"
#include "direct/row_residuals.hpp"
#include "solver/system_matrix.hpp"

namespace clsolve::detail {

operator_ref make_fronts(const step_input& in) {
  const direct_options limits{.memory_limit = in.options.memory_limit, .progress = in.progress};
  const auto factors = std::make_shared<front_factors>(
      in.exec, in.system.plan_for(in.step, limits),
      pivot_rule{in.options.pivot_tolerance, in.options.pivot_boost});
  // The callback belongs to this solve, so later plans do not keep it.
  const auto again = std::make_shared<replanning>(replanning{
      in.matrix.csr(), in.system.options_of(in.step, {.memory_limit = limits.memory_limit})});
  const auto inverse = std::make_shared<front_inverse>(in.exec, factors, again);
  inverse->factor_first(in.progress);
  return inverse;
}

void solve_with_fronts(executor& exec, const operator_ref& fronts, const operator_ref& inverse,
                       const csr_ref& a, const matrix_ref& b, const matrix_ref& x) {
  row_residuals residuals(a, dynamic_cast<front_inverse&>(*fronts).factors(), false);
  residuals.refined(inverse).apply(exec, b, x);
}

}  // namespace clsolve::detail
