#include "support/driver_calls.hpp"

#include "support/setting.hpp"

#include <atomic>

namespace {
std::atomic<std::int64_t> buffers;
std::atomic<std::int64_t> launches;
std::atomic<std::int64_t> bytes;
}  // namespace

clsolve::test::driver_calls clsolve::test::calls_so_far() { return {buffers, bytes, launches}; }

#ifdef __linux__

#include <dlfcn.h>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" cl_mem clCreateBuffer(cl_context context, std::uint64_t flags, std::size_t size,
                                 void* data, int* status) {
  static const auto create =
      reinterpret_cast<decltype(&clCreateBuffer)>(dlsym(RTLD_NEXT, __func__));
  ++buffers;
  bytes += static_cast<std::int64_t>(size);
  return create(context, flags, size, data, status);
}

extern "C" int clEnqueueNDRangeKernel(cl_command_queue queue, void* kernel, unsigned dimensions,
                                      const std::size_t* offset, const std::size_t* items,
                                      const std::size_t* group, unsigned waits,
                                      const cl_event* after, cl_event* event) {
  static const auto enqueue =
      reinterpret_cast<decltype(&clEnqueueNDRangeKernel)>(dlsym(RTLD_NEXT, __func__));
  ++launches;
  return enqueue(queue, kernel, dimensions, offset, items, group, waits, after, event);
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
