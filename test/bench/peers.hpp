#pragma once

#include "bench/contest.hpp"
#include "bench/openblas_kernels.hpp"
#include "bench/sparse_work.hpp"
#include "bench/toolkit_work.hpp"

namespace clsolve::bench {

/// `trsv` if there is one right-hand side.
template <class T>
peer openblas_trsm(const shared<triangular_work<T>>& work);
template <class T>
peer openblas_lu(const shared<lu_work<T>>& work);
template <class T>
peer openblas_cholesky(const shared<cholesky_work<T>>& work);
peer openblas_dsgesv(const shared<dense_system_work>& work);
peer openblas_batch_trsm(const shared<batch_work>& work);
peer openblas_dgemm(const shared<gemm_work>& work);
peer openblas_dsytrf(const shared<ldl_work>& work);
peer openblas_dgeqrf(const shared<tall_work>& work);
peer openblas_dgels(const shared<tall_work>& work);
peer openblas_varied_cholesky(const shared<varied_work>& work);
peer openblas_dgtsv(const shared<tridiagonal_work>& work);

/// For orders 8, 32 and 128.
peer eigen_batch_lu(const shared<batch_work>& work);

peer eigen_sparse_lu(const shared<sparse_work>& work);
peer eigen_sparse_ldl(const shared<sparse_work>& work);
peer eigen_cg(const shared<sparse_work>& work);

/// These have no entrants without the CUDA toolkit and a GPU.
template <class T>
peer cublas_trsm(const shared<triangular_work<T>>& work);
template <class T>
peer cusolver_lu(const shared<lu_work<T>>& work);
template <class T>
peer cusolver_cholesky(const shared<cholesky_work<T>>& work);
peer cublas_batch_lu(const shared<batch_work>& work);
peer cusparse_sort(const shared<sort_work>& work);
peer cusparse_ilu0(const shared<operator_work>& work, ilu_step step);
peer cusparse_spmv(const shared<operator_work>& work);
peer cusparse_bicgstab(const shared<sparse_work>& work);
peer cusparse_cg(const shared<sparse_work>& work);
/// Cholesky, or else QR, since it has no LU on the device.
peer cusolver_sparse(const shared<sparse_work>& work, bool definite);

/// Plain C++ loops.
peer host_sort(const shared<sort_work>& work);
peer host_ilu0(const shared<operator_work>& work, ilu_step step);

/// `work` must be the `named_problem`. PETSc runs in processes of its own.
entrant petsc_entrant(const shared<sparse_work>& work, const std::string& problem, unsigned ranks,
                      const std::vector<std::string>& options);
/// CG with IC0 on `poisson3d`, or BiCGStab with ILU0 on `convection3d`. No entrants without PETSc.
peer petsc_solve(const shared<sparse_work>& work, int side, bool symmetric);
peer petsc_multigrid(const shared<sparse_work>& work, const std::string& problem, bool symmetric,
                     bool elastic, const std::string& for_all = "");
peer petsc_auxiliary_spaces(const shared<sparse_work>& work, const std::string& problem);

peer clblast_trsm(const context& ctx, const shared<triangular_work<double>>& work);

/// Puts ViennaCL on clsolve's own device and queue.
void share_queue_with_viennacl(const context& ctx);
peer viennacl_trsm(const context& ctx, const shared<triangular_work<double>>& work);
peer viennacl_trsv(const context& ctx, const shared<triangular_work<double>>& work, bool wait);
peer viennacl_lu(const context& ctx, const shared<lu_work<double>>& work);
peer viennacl_bicgstab(const context& ctx, const shared<sparse_work>& work);
peer viennacl_cg(const context& ctx, const shared<sparse_work>& work);
peer viennacl_amg(const context& ctx, const shared<sparse_work>& work, bool symmetric);
peer viennacl_time_steps(const context& ctx, const shared<time_step_work>& work);
peer viennacl_ilu0(const context& ctx, const shared<operator_work>& work, ilu_step step);
peer viennacl_spmv(const context& ctx, const shared<operator_work>& work);

/// The ViennaCL programs above, after the one change that gives their work to clsolve.
entrant adapter_trsm(const context& ctx, const shared<triangular_work<double>>& work);
entrant adapter_bicgstab(const context& ctx, const shared<sparse_work>& work);

}  // namespace clsolve::bench
