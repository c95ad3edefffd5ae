#pragma once

#include "bench/contest.hpp"
#include "bench/sparse_work.hpp"

namespace clsolve::bench {

template <class T>
struct cuda_dense {
  entrant (*trsm)(const shared<triangular_work<T>>&);
  entrant (*lu)(const shared<lu_work<T>>&);
};

struct cuda_module : cuda_dense<float>, cuda_dense<double> {
  entrant (*batch_lu)(const shared<batch_work>&);
  entrant (*sort)(const shared<sort_work>&);
  entrant (*ilu0)(const shared<operator_work>&, ilu_step);
};

entrant cusparse_sort_entrant(const shared<sort_work>& work);
entrant cusparse_ilu0_entrant(const shared<operator_work>& work, ilu_step step);

/// What the module exports. It gives null if there is no CUDA device.
extern "C" const cuda_module* clsolve_bench_cuda();

}  // namespace clsolve::bench
