// Oclgrind 21.10 keeps its record of initialised bytes when a buffer is released, and applies it to
// the next buffer that gets the same address. If that one is larger, bytes that kernels have
// written count as uninitialised. So for a simulator, buffers are never released.

#ifdef __linux__

#include "support/setting.hpp"

#include <dlfcn.h>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int clReleaseMemObject(cl_mem memory) {
  static const auto release = reinterpret_cast<int (*)(cl_mem)>(dlsym(RTLD_NEXT, __func__));
  return clsolve::test::tiny() ? 0 : release(memory);
}

#endif
