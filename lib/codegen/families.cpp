#include "codegen/accuracy_families.hpp"
#include "codegen/batch_families.hpp"
#include "codegen/blas_families.hpp"
#include "codegen/block_families.hpp"
#include "codegen/direct_families.hpp"
#include "codegen/factor_families.hpp"
#include "codegen/krylov_families.hpp"
#include "codegen/lapack_families.hpp"
#include "codegen/member_families.hpp"
#include "codegen/multigrid_families.hpp"
#include "codegen/solver_families.hpp"
#include "codegen/sparse_families.hpp"

namespace clsolve::detail {

std::span<const family* const> all_families() {
  using namespace families;
  // The tuner takes their tables in this order, so those likeliest to matter come first.
  static constexpr std::array all{&gemm,
                                  &sptrsv,
                                  &spmv,
                                  &getrf,
                                  &trsm,
                                  &laswp,
                                  &bicgstab,
                                  &cg,
                                  &gmres,
                                  &vector,
                                  &ilu,
                                  &gather,
                                  &gemm_pack,
                                  &gemv,
                                  &trsv,
                                  &copy,
                                  &geadd,
                                  &convert,
                                  &iamax,
                                  &permute,
                                  &dense_residual,
                                  &potrf,
                                  &lange,
                                  &lacn2,
                                  &small_batch,
                                  &check_csr,
                                  &check_diagonal,
                                  &sort_rows,
                                  &getrf_tall,
                                  &analysis,
                                  &new_values,
                                  &sparse_residual,
                                  &tournament,
                                  &member_steps,
                                  &member_gemm,
                                  &member_trsm,
                                  &member_factor,
                                  &sytrf,
                                  &pivot_product,
                                  &geqrf,
                                  &geqp2,
                                  &gtsv,
                                  &gtsv_links,
                                  &spmm,
                                  &transpose,
                                  &fronts,
                                  &front_search,
                                  &front_solve,
                                  &front_values,
                                  &front_border,
                                  &selected_inverse,
                                  &minres,
                                  &patterns,
                                  &spgemm,
                                  &packed,
                                  &aggregates,
                                  &multigrid,
                                  &nodes,
                                  &transfers,
                                  &bsrmv,
                                  &block_factors,
                                  &sparse_batch};
  return all;
}

}  // namespace clsolve::detail
