#pragma once

#include <clsolve/krylov.hpp>

#include "core/list.hpp"
#include "operator/operator.hpp"

namespace clsolve::detail {

/// A system whose rows are multiplied by weights: W A, with the preconditioner M^-1 W^-1. It has
/// the same solutions, but a Krylov method on it makes W r small instead of r.
struct weighted_system {
  operator_ref matrix;
  operator_ref preconditioner;
};

/// Such a method cannot solve a weighted system.
constexpr bool needs_symmetry(krylov_method method) {
  return method == krylov_method::cg || method == krylov_method::minres;
}

/// The weights are positive, and `type` holds their reciprocals too.
weighted_system with_weights(executor& exec, element_type type, const operator_ref& a,
                             const operator_ref& m, const list<double>& weights);

}  // namespace clsolve::detail
