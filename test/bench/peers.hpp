#pragma once

#include "bench/contest.hpp"
#include "bench/work.hpp"

namespace clsolve::bench {

/// Starts the program again if OpenBLAS has not chosen its best kernels for this processor.
void choose_openblas_kernels(char** argv);
peer openblas_trsm(const shared<triangular_work<double>>& work);
peer openblas_lu(const shared<lu_work>& work);

peer clblast_trsm(const context& ctx, const shared<triangular_work<double>>& work);

peer viennacl_trsm(const context& ctx, const shared<triangular_work<double>>& work);
peer viennacl_lu(const context& ctx, const shared<lu_work>& work);
peer viennacl_bicgstab(const context& ctx, const shared<sparse_work>& work);

}  // namespace clsolve::bench
