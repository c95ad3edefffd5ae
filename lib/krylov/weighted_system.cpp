#include "krylov/weighted_system.hpp"

#include "operator/permuted.hpp"

namespace clsolve::detail {

weighted_system with_weights(executor& exec, element_type type, const operator_ref& a,
                             const operator_ref& m, const list<double>& weights) {
  return {permuted(exec, type, a, {}, {.scales = weights}),
          permuted(exec, type, m, {.scales = reciprocals(weights)}, {})};
}

}  // namespace clsolve::detail
