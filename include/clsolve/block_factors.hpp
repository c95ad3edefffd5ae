#pragma once

#include <clsolve/any_preconditioner.hpp>
#include <clsolve/bsr.hpp>

// Preconditioners for a square block matrix. They invert its diagonal blocks, with pivoting inside
// each, and `status()` names a scalar row. `refresh` takes the blocks' values.

namespace clsolve {
namespace detail {

enum class block_factorization { jacobi, ilu, ic };

CLSOLVE_API operator_ref make_block_factors(executor& exec, const bsr_ref& a,
                                            block_factorization kind);

}  // namespace detail

/// M is the diagonal blocks of A. It has no `transposed()` or `adjoint()`.
template <class T>
class block_jacobi : public any_preconditioner<T> {
 public:
  block_jacobi(const context& ctx, const bsr_view<const T>& a)
      : any_preconditioner<T>(detail::make_block_factors(ctx.executor(), a.ref(),
                                                         detail::block_factorization::jacobi)) {}
};

/// M = L U with the pattern of A's blocks. It has no `transposed()` or `adjoint()`. rocSPARSE:
/// bsrilu0 and bsrsv.
template <class T>
class block_ilu : public any_preconditioner<T> {
 public:
  block_ilu(const context& ctx, const bsr_view<const T>& a)
      : any_preconditioner<T>(detail::make_block_factors(ctx.executor(), a.ref(),
                                                         detail::block_factorization::ilu)) {}
};

/// M = L L^H for a Hermitian positive definite A, of which only the lower triangle is read. It
/// finds a shift as `ic` does. rocSPARSE: bsric0 and bsrsv.
template <class T>
class block_ic : public any_preconditioner<T> {
 public:
  block_ic(const context& ctx, const bsr_view<const T>& a)
      : any_preconditioner<T>(
            detail::make_block_factors(ctx.executor(), a.ref(), detail::block_factorization::ic)) {}
};

}  // namespace clsolve
