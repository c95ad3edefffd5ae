#pragma once

#include <clsolve/amg_options.hpp>
#include <clsolve/any_preconditioner.hpp>
#include <clsolve/csr.hpp>

namespace clsolve {
namespace detail {

CLSOLVE_API operator_ref make_amg(executor& exec, const csr_ref& a, const amg_options& options);
CLSOLVE_API operator_ref make_schur(executor& exec, const csr_ref& a, const amg_options& options);
CLSOLVE_API amg_hierarchy hierarchy_of(const operator_ref& m);

}  // namespace detail

/// Algebraic multigrid by smoothed aggregation, under which high-order and edge elements first get
/// a level on their vertices. One cycle stands for the inverse of a square matrix A. If A is
/// Hermitian and definite then so is the cycle, and `cg` can use it.
///
/// `refresh` keeps the aggregates and all patterns, and `refactor` finds them anew. `status()`
/// reports a diagonal entry that is zero or missing. Unless a sample of the rows shows A to be
/// Hermitian, the first solve with `transposed()` or `adjoint()` after each of those waits, and
/// transposes the levels.
template <class T>
class amg : public any_preconditioner<T> {
 public:
  amg(const context& ctx, const csr_view<const T>& a, const amg_options& options = {})
      : any_preconditioner<T>(detail::make_amg(ctx.executor(), a.ref(), options)) {}

  amg_hierarchy hierarchy() const { return detail::hierarchy_of(this->ref()); }
};

/// For a Hermitian saddle-point matrix [A B^H; B -C], with its unknowns in any order. M is block
/// diagonal and definite, so `minres` can use it: `amg` for A, and an approximation of the Schur
/// complement C + B diag(A)^-1 B^H.
///
/// A's rows are those whose diagonal entry is not negligible and has the commoner sign; `refactor`
/// keeps them. The options are for A. Their `near_null` and `coordinates` may also have the other
/// rows.
template <class T>
class schur_preconditioner : public any_preconditioner<T> {
 public:
  schur_preconditioner(const context& ctx, const csr_view<const T>& a,
                       const amg_options& options = {})
      : any_preconditioner<T>(detail::make_schur(ctx.executor(), a.ref(), options)) {}

  /// That of A.
  amg_hierarchy hierarchy() const { return detail::hierarchy_of(this->ref()); }
};

}  // namespace clsolve
