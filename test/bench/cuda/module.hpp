#pragma once

#include "bench/contest.hpp"
#include "bench/work.hpp"

namespace clsolve::bench {

template <class T>
struct cuda_dense {
  entrant (*trsm)(const shared<triangular_work<T>>&);
  entrant (*lu)(const shared<lu_work<T>>&);
};

struct cuda_module : cuda_dense<float>, cuda_dense<double> {
  entrant (*batch_lu)(const shared<batch_work>&);
};

/// What the module exports. It gives null if there is no CUDA device.
extern "C" const cuda_module* clsolve_bench_cuda();

}  // namespace clsolve::bench
