#pragma once

#include "bench/contest.hpp"
#include "bench/sparse_work.hpp"

namespace clsolve::bench {

template <class T>
struct cuda_dense {
  entrant (*trsm)(const shared<triangular_work<T>>&);
  entrant (*lu)(const shared<lu_work<T>>&);
  std::vector<entrant> (*cholesky)(const shared<cholesky_work<T>>&);
};

struct cuda_module : cuda_dense<float>, cuda_dense<double> {
  entrant (*batch_lu)(const shared<batch_work>&);
  entrant (*sort)(const shared<sort_work>&);
  entrant (*ilu0)(const shared<operator_work>&, ilu_step);
  std::vector<entrant> (*spmv)(const shared<operator_work>&);
  entrant (*bicgstab)(const shared<sparse_work>&);
  entrant (*cg)(const shared<sparse_work>&);
  entrant (*sparse_solve)(const shared<sparse_work>&, bool definite);
};

entrant cusparse_sort_entrant(const shared<sort_work>& work);
entrant cusparse_ilu0_entrant(const shared<operator_work>& work, ilu_step step);
std::vector<entrant> cusparse_spmv_entrants(const shared<operator_work>& work);
entrant cusparse_bicgstab_entrant(const shared<sparse_work>& work);
entrant cusparse_cg_entrant(const shared<sparse_work>& work);
entrant cusolver_sparse_entrant(const shared<sparse_work>& work, bool definite);

/// What the module exports. If there is no CUDA device it gives null, and sets `reason`.
extern "C" const cuda_module* clsolve_bench_cuda(const char** reason);

}  // namespace clsolve::bench
