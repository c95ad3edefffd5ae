#include "bench/cuda/module.hpp"
#include "bench/peers.hpp"

#include <dlfcn.h>

namespace clsolve::bench {
namespace {

struct loaded_module {
  const cuda_module* cuda;
  /// Why it is null.
  std::string reason;
};

loaded_module load() {
  void* library = dlopen("libclsolve-bench-cuda.so", RTLD_NOW);
  void* entry = library == nullptr ? nullptr : dlsym(library, "clsolve_bench_cuda");
  if (entry == nullptr) return {nullptr, dlerror()};
  const char* reason = "";
  const cuda_module* cuda = reinterpret_cast<decltype(&clsolve_bench_cuda)>(entry)(&reason);
  return {cuda, reason};
}

template <class Maker, class... Work>
peer from_module(const char* name, Maker maker, const Work&... work) {
  static const loaded_module loaded = load();
  if (loaded.cuda == nullptr) return {name, {}, loaded.reason};
  return {name, {(loaded.cuda->*maker)(work...)}};
}

}  // namespace

template <class T>
peer cublas_trsm(const shared<triangular_work<T>>& work) {
  return from_module("cublas", &cuda_dense<T>::trsm, work);
}

template <class T>
peer cusolver_lu(const shared<lu_work<T>>& work) {
  return from_module("cusolver", &cuda_dense<T>::lu, work);
}

template <class T>
peer cusolver_cholesky(const shared<cholesky_work<T>>& work) {
  return from_module("cusolver", &cuda_dense<T>::cholesky, work);
}

peer cublas_batch_lu(const shared<batch_work>& work) {
  return from_module("cublas", &cuda_module::batch_lu, work);
}

peer cusparse_sort(const shared<sort_work>& work) {
  return from_module("cusparse", &cuda_module::sort, work);
}

peer cusparse_ilu0(const shared<operator_work>& work, ilu_step step) {
  return from_module("cusparse", &cuda_module::ilu0, work, step);
}

peer cusparse_spmv(const shared<operator_work>& work) {
  return from_module("cusparse", &cuda_module::spmv, work);
}

peer cusparse_bicgstab(const shared<sparse_work>& work) {
  return from_module("cusparse", &cuda_module::bicgstab, work);
}

peer cusparse_cg(const shared<sparse_work>& work) {
  return from_module("cusparse", &cuda_module::cg, work);
}

peer cusolver_sparse(const shared<sparse_work>& work, bool definite) {
  return from_module("cusolver", &cuda_module::sparse_solve, work, definite);
}

template peer cublas_trsm(const shared<triangular_work<float>>&);
template peer cublas_trsm(const shared<triangular_work<double>>&);
template peer cusolver_lu(const shared<lu_work<float>>&);
template peer cusolver_lu(const shared<lu_work<double>>&);
template peer cusolver_cholesky(const shared<cholesky_work<float>>&);
template peer cusolver_cholesky(const shared<cholesky_work<double>>&);

}  // namespace clsolve::bench
