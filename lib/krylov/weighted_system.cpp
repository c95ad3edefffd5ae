#include "krylov/weighted_system.hpp"

#include "operator/permuted.hpp"

namespace clsolve::detail {

weighted_system with_weights(executor& exec, element_type type, const operator_ref& a,
                             const operator_ref& m, const list<double>& weights) {
  list<double> reciprocals = weights;
  for (double& value : reciprocals) value = 1 / value;
  return {permuted(exec, type, a, {}, {.scales = weights}),
          permuted(exec, type, m, {.scales = std::move(reciprocals)}, {})};
}

}  // namespace clsolve::detail
