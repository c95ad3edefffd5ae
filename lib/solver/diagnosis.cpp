#include "solver/diagnosis.hpp"

#include "blas/reductions.hpp"
#include "blas/vector.hpp"
#include "direct/front_inverse.hpp"
#include "solver/registry.hpp"

namespace clsolve::detail {
namespace {

/// Looks for a vector that the scaled matrix B takes to rounding noise. A solve with complete
/// factors magnifies such a direction, and refining B z = 0 then removes the others.
bool has_null_vector(executor& exec, element_type type, operator_base& b, operator_base& inverse) {
  constexpr int most_sweeps = 6;
  const work_vector z(exec, type, b.rows());
  const work_vector image(exec, type, b.rows());
  fill_with_noise(exec, z);
  inverse.apply(exec, z.ref(), z.ref());
  for (int sweep = 0; sweep < most_sweeps; ++sweep) {
    const double length = nrm2(exec, z.ref());
    if (length == 0 || !std::isfinite(length)) return false;
    axpby(exec, 0, z.ref(), 1 / length, z.ref());
    b.apply(exec, z.ref(), image.ref());
    if (nrm2(exec, image.ref()) <= 16 * epsilon_of(type)) return true;
    inverse.apply(exec, image.ref(), image.ref());
    axpby(exec, -1, image.ref(), 1, z.ref());
  }
  return false;
}

list<double> reciprocals(list<double> scales) {
  for (double& scale : scales) scale = 1 / scale;
  return scales;
}

}  // namespace

bool is_complete_lu(const solver_step& step) {
  const method_entry& method = entry_of(step.method);
  return method.form != method_form::iterative && !method.needs_hermitian &&
         !preconditioner_of(step).needs_hermitian;
}

bool shows_well_conditioned(const step_inverse& inverse, element_type type) {
  return inverse.of_factored()->notes().reciprocal_condition > std::sqrt(epsilon_of(type));
}

bool shows_singular(executor& exec, const matrix_facts& facts, const solver_step& step,
                    const step_inverse& inverse) {
  const element_type type = inverse.factored().values().type;
  if (is_dense(step.method)) {
    // Bad scaling alone can make the estimate tiny.
    const double estimate = inverse.of_factored()->notes().reciprocal_condition.value_or(1);
    return (inverse.is_prepared() || !facts.badly_scaled) && estimate < epsilon_of(type);
  }
  if (step.method == solver_method::triangular) return inverse.fault().has_value();
  if (!step.large_boost || inverse.fault()) return false;
  const front_factors& factors = dynamic_cast<front_inverse&>(*inverse.of_factored()).factors();
  const list<double> rows = factors.read_scales(false);
  const list<double> columns = factors.read_scales(true);
  return has_null_vector(exec, type,
                         *permuted(exec, type, inverse.factored().as_operator(),
                                   {.scales = columns}, {.scales = rows}),
                         *permuted(exec, type, inverse.of_factored(), {.scales = reciprocals(rows)},
                                   {.scales = reciprocals(columns)}));
}

}  // namespace clsolve::detail
