#include "bench/cuda/module.hpp"

#include "bench/cuda/device.hpp"

#include <cusolverDn.h>

namespace clsolve::bench {
namespace {

constexpr auto solver = handle<cusolverDnHandle_t, cusolverDnCreate>;

template <class T>
auto for_type(auto in_single, auto in_double) {
  return std::get<std::is_same_v<T, double> ? 1 : 0>(std::pair(in_single, in_double));
}

template <class T>
entrant trsm(const shared<triangular_work<T>>& work) {
  const cuda_array<T> l(work->l);
  const cuda_array<T> x(work->b);
  const auto run = [=] {
    const T one = 1;
    check(for_type<T>(cublasStrsm, cublasDtrsm)(
        blas(), CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT,
        work->n, work->count, &one, l.data(), work->n, x.data(), work->n));
    check(cudaDeviceSynchronize());
  };
  return {"", [=] { x.write(work->b); }, run, [=] { return work->is_solved_by(x.read()); }};
}

template <class T>
entrant lu(const shared<lu_work<T>>& work) {
  const int n = work->n;
  const cuda_array<T> a(work->a.values());
  const cuda_array<int> swaps(n);
  const cuda_array<int> info(1);
  int size = 0;
  check(for_type<T>(cusolverDnSgetrf_bufferSize, cusolverDnDgetrf_bufferSize)(solver(), n, n,
                                                                              a.data(), n, &size));
  const cuda_array<T> room(size);
  const auto run = [=] {
    check(for_type<T>(cusolverDnSgetrf, cusolverDnDgetrf)(solver(), n, n, a.data(), n, room.data(),
                                                          swaps.data(), info.data()));
    check(cudaDeviceSynchronize());
  };
  return {"", [=] { a.write(work->a.values()); }, run,
          [=] { return work->is_factored_by(a.read(), swaps.read(), 1); }};
}

template <class T>
std::vector<entrant> cholesky(const shared<cholesky_work<T>>& work) {
  const int n = work->n;
  const cuda_array<T> a(work->a.values());
  const cuda_array<int> info(1);
  const auto in_triangle = [&](bool upper) {
    const auto triangle = upper ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER;
    int size = 0;
    check(for_type<T>(cusolverDnSpotrf_bufferSize, cusolverDnDpotrf_bufferSize)(
        solver(), triangle, n, a.data(), n, &size));
    const cuda_array<T> room(size);
    const auto run = [=] {
      check(for_type<T>(cusolverDnSpotrf, cusolverDnDpotrf)(solver(), triangle, n, a.data(), n,
                                                            room.data(), size, info.data()));
      check(cudaDeviceSynchronize());
    };
    return entrant{upper ? "U" : "L", [=] { a.write(work->a.values()); }, run,
                   [=] { return work->is_factored_by(a.read(), upper); }};
  };
  return {in_triangle(false), in_triangle(true)};
}

cuda_array<double*> members_of(const cuda_array<double>& all, int64_t count, int64_t stride) {
  std::vector<double*> starts(count);
  for (int64_t k = 0; k < count; ++k) starts[k] = all.data() + k * stride;
  return cuda_array<double*>(starts);
}

entrant batch_lu(const shared<batch_work>& work) {
  const int n = work->n;
  const cuda_array<double> a(work->a);
  const cuda_array<double> x(work->b);
  const cuda_array<double*> each_a = members_of(a, work->count, int64_t{n} * n);
  const cuda_array<double*> each_x = members_of(x, work->count, n);
  const cuda_array<int> swaps(work->b.size());
  const cuda_array<int> info(work->count);
  const auto prepare = [=] {
    a.write(work->a);
    x.write(work->b);
  };
  const auto run = [=] {
    int misuse = 0;
    check(cublasDgetrfBatched(blas(), n, each_a.data(), n, swaps.data(), info.data(), work->count));
    check(cublasDgetrsBatched(blas(), CUBLAS_OP_N, n, 1, each_a.data(), n, swaps.data(),
                              each_x.data(), n, &misuse, work->count));
    check(cudaDeviceSynchronize());
  };
  return {"", prepare, run, [=] { return work->is_solved_by(x.read()); }};
}

}  // namespace

const cuda_module* clsolve_bench_cuda(const char** reason) {
  static const cuda_module entrants{{trsm<float>, lu<float>, cholesky<float>},
                                    {trsm<double>, lu<double>, cholesky<double>},
                                    batch_lu,
                                    cusparse_sort_entrant,
                                    cusparse_ilu0_entrant,
                                    cusparse_spmv_entrants,
                                    cusparse_bicgstab_entrant,
                                    cusparse_cg_entrant,
                                    cusolver_sparse_entrant};
  int devices = 0;
  const cudaError_t status = cudaGetDeviceCount(&devices);
  *reason = cudaGetErrorString(status);
  return status == cudaSuccess ? &entrants : nullptr;
}

}  // namespace clsolve::bench
