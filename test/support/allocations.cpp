#include "support/allocations.hpp"

#include "support/setting.hpp"

#include <atomic>

namespace {
std::atomic<std::int64_t> count;
std::atomic<std::int64_t> bytes;
}  // namespace

clsolve::test::allocations clsolve::test::allocations_so_far() { return {count, bytes}; }

#ifdef __linux__

#include <dlfcn.h>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" cl_mem clCreateBuffer(cl_context context, std::uint64_t flags, std::size_t size,
                                 void* data, int* status) {
  static const auto create =
      reinterpret_cast<decltype(&clCreateBuffer)>(dlsym(RTLD_NEXT, __func__));
  ++count;
  bytes += static_cast<std::int64_t>(size);
  return create(context, flags, size, data, status);
}

// Oclgrind 21.10 keeps its record of initialised bytes when a buffer is released, and applies it to
// the next buffer that gets the same address. If that one is larger, bytes that kernels have
// written count as uninitialised. So for a simulator, buffers are never released.
extern "C" int clReleaseMemObject(cl_mem memory) {
  static const auto release = reinterpret_cast<int (*)(cl_mem)>(dlsym(RTLD_NEXT, __func__));
  return clsolve::test::tiny() ? 0 : release(memory);
}
// NOLINTEND(readability-identifier-naming)

#endif
