#include "bench/peers.hpp"

#include <cblas.h>
#include <unistd.h>

#include <cstdlib>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" void dgetrf_(const int* m, const int* n, double* a, const int* lda, int* swaps,
                        int* info);

namespace clsolve::bench {
namespace {

std::string settings() {
  return std::string(openblas_get_corename()) + ", " + std::to_string(openblas_get_num_threads()) +
         " threads";
}

}  // namespace

void choose_openblas_kernels([[maybe_unused]] char** argv) {
#ifdef __x86_64__
  // It picks by processor model as it loads, and takes one that is newer than itself for an old
  // one.
  const std::string chosen = openblas_get_corename();
  const bool has_avx512 =
      chosen == "SkylakeX" || chosen == "Cooperlake" || chosen == "SapphireRapids";
  const char* better = nullptr;
  if (__builtin_cpu_supports("avx2") && chosen == "Prescott") better = "Haswell";
  if (__builtin_cpu_supports("avx512vl") && !has_avx512) better = "SkylakeX";
  if (better == nullptr || std::getenv("OPENBLAS_CORETYPE") != nullptr) return;
  setenv("OPENBLAS_CORETYPE", better, 1);
  execvp(argv[0], argv);
#endif
}

peer openblas_trsm(const shared<triangular_work<double>>& work) {
  const auto x = std::make_shared<std::vector<double>>();
  const auto run = [=] {
    cblas_dtrsm(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, work->n,
                work->count, 1, work->l.data(), work->n, x->data(), work->n);
  };
  return {"openblas",
          {{settings(), [=] { *x = work->b; }, run, [=] { return work->is_solved_by(*x); }}}};
}

peer openblas_lu(const shared<lu_work>& work) {
  const auto lu = std::make_shared<std::vector<double>>();
  const auto swaps = std::make_shared<std::vector<int>>(work->n);
  const auto run = [=] {
    int info = 0;
    dgetrf_(&work->n, &work->n, lu->data(), &work->n, swaps->data(), &info);
  };
  return {"openblas",
          {{settings(), [=] { *lu = work->a.values(); }, run,
            [=] { return work->is_factored_by(*lu, *swaps, 1); }}}};
}

}  // namespace clsolve::bench
