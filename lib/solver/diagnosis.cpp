#include "solver/diagnosis.hpp"

#include "blas/reductions.hpp"
#include "blas/vector.hpp"
#include "direct/front_inverse.hpp"
#include "solver/registry.hpp"

namespace clsolve::detail {
namespace {

/// Looks for a vector `z` that the scaled matrix B takes to rounding noise. A solve with complete
/// factors magnifies such a direction, and refining B z = 0 then removes the others.
bool finds_null_vector(executor& exec, operator_base& b, operator_base& inverse,
                       const work_vector& z) {
  constexpr int most_sweeps = 6;
  const element_type type = z.ref().type;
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

/// The same for `a` and its inverse, with the scales that go before and after `a`.
bool finds_null_vector(executor& exec, const operator_ref& a, const operator_ref& inverse,
                       const list<double>& before, const list<double>& after,
                       const work_vector& z) {
  const element_type type = z.ref().type;
  return finds_null_vector(exec, *permuted(exec, type, a, {.scales = before}, {.scales = after}),
                           *permuted(exec, type, inverse, {.scales = reciprocals(after)},
                                     {.scales = reciprocals(before)}),
                           z);
}

front_factors& fronts_of(const step_inverse& inverse) {
  return dynamic_cast<front_inverse&>(*inverse.of_factored()).factors();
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
  if (!is_sparse_direct(step.method) || inverse.fault()) return false;
  front_factors& factors = fronts_of(inverse);
  if (factors.has_grown() || factors.null_pivots().empty()) return false;
  return finds_null_vector(exec, inverse.factored().as_operator(), inverse.of_factored(),
                           factors.read_scales(true), factors.read_scales(false),
                           work_vector(exec, type, facts.size));
}

std::optional<double> unreachable_part(executor& exec, const system_matrix& a,
                                       const solver_step& step, const step_inverse& inverse,
                                       const matrix_ref& b, double tolerance) {
  // Without a matching, bad scaling can pass for a null vector.
  if (!is_sparse_direct(step.method) || inverse.fault() || (a.facts().badly_scaled && !step.match))
    return std::nullopt;
  const front_factors& factors = fronts_of(inverse);
  const list<double> rows = factors.read_scales(false);
  const owned_csr transposed = owned_csr::transpose_of(exec, inverse.factored().csr(), false);
  const work_vector y(exec, b.type, b.rows);
  if (!finds_null_vector(exec, csr_operator(transposed.ref()), inverse.of_factored()->transposed(),
                         rows, factors.read_scales(true), y))
    return std::nullopt;

  // The vector is known to about the root of epsilon, in the scaled rows.
  const device_array scales = device_copy(exec, b.type, rows);
  const work_vector scaled_b(exec, b.type, b.rows);
  permute(exec, {}, scales, b, scaled_b.ref());
  const double along = with_scalar_type(b.type, [&]<class T>(T) {
    const std::vector<T> left = download<T>(exec, y.ref());
    const std::vector<T> right = download<T>(exec, scaled_b.ref());
    return double{std::abs(std::inner_product(left.begin(), left.end(), right.begin(), T()))};
  });
  if (along <= std::sqrt(epsilon_of(b.type)) * nrm2(exec, scaled_b.ref())) return std::nullopt;
  permute(exec, {}, scales, y.ref(), y.ref());
  const double part = along / nrm2(exec, y.ref()) / nrm2(exec, b);
  return part > tolerance ? std::optional(part) : std::nullopt;
}

}  // namespace clsolve::detail
