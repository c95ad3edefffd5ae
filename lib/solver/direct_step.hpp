#pragma once

#include "solver/registry.hpp"

// What is particular to the steps that factor a sparse matrix completely.

namespace clsolve::detail {

operator_ref make_fronts(const step_input& in);

/// Solves with `fronts`, which `make_fronts` made of `a`, and refines while that is cheap and
/// quick. `inverse` is they, or stands for them.
void solve_with_fronts(executor& exec, const operator_ref& fronts, const operator_ref& inverse,
                       const csr_ref& a, const matrix_ref& b, const matrix_ref& x);

}  // namespace clsolve::detail
