#pragma once

#include "bench/contest.hpp"
#include "bench/work.hpp"

namespace clsolve::bench {

/// Starts the program again if OpenBLAS has not chosen its best kernels for this processor.
void choose_openblas_kernels(char** argv);
/// `trsv` if there is one right-hand side.
template <class T>
peer openblas_trsm(const shared<triangular_work<T>>& work);
template <class T>
peer openblas_lu(const shared<lu_work<T>>& work);
peer openblas_cholesky(const shared<cholesky_work>& work);
peer openblas_gesv(const shared<dense_system_work>& work);
peer openblas_batch_trsm(const shared<batch_work>& work);

/// For orders 8 and 32.
peer eigen_batch_lu(const shared<batch_work>& work);

/// These have no entrants without the CUDA toolkit and a GPU.
template <class T>
peer cublas_trsm(const shared<triangular_work<T>>& work);
template <class T>
peer cusolver_lu(const shared<lu_work<T>>& work);
peer cublas_batch_lu(const shared<batch_work>& work);

peer clblast_trsm(const context& ctx, const shared<triangular_work<double>>& work);

peer viennacl_trsm(const context& ctx, const shared<triangular_work<double>>& work);
peer viennacl_trsv(const context& ctx, const shared<triangular_work<double>>& work, bool wait);
peer viennacl_lu(const context& ctx, const shared<lu_work<double>>& work);
peer viennacl_bicgstab(const context& ctx, const shared<sparse_work>& work);

}  // namespace clsolve::bench
