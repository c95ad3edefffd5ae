#include "bench/openblas_kernels.hpp"

#include <cblas.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

namespace clsolve::bench {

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

}  // namespace clsolve::bench
