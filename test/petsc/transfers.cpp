// To be preloaded. It counts the transfers of 7^3 doubles, and prints the counts at exit.
// With OWN_MEMORY set, every device claims to have memory of its own.

#include <CL/cl.h>
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>

namespace {

constexpr std::size_t vector_bytes = sizeof(double) * 7 * 7 * 7;

struct counts {
  int writes = 0;
  int reads = 0;
  /// The linker that PoCL starts inherits the preload, and must print nothing.
  bool uses_opencl = false;
  ~counts() {
    if (uses_opencl) std::printf("{\"writes\": %d, \"reads\": %d}\n", writes, reads);
  }
} seen;

template <class Function>
Function* real(Function* /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), name));
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, std::size_t size, void* value,
                       std::size_t* needed) {
  seen.uses_opencl = true;
  const cl_int status = real(clGetDeviceInfo, __func__)(device, name, size, value, needed);
  if (name == CL_DEVICE_HOST_UNIFIED_MEMORY && value != nullptr && std::getenv("OWN_MEMORY"))
    *static_cast<cl_bool*>(value) = CL_FALSE;
  return status;
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem memory, cl_bool wait, std::size_t offset,
                            std::size_t size, const void* data, cl_uint count,
                            const cl_event* events, cl_event* event) {
  if (size == vector_bytes) ++seen.writes;
  return real(clEnqueueWriteBuffer, __func__)(queue, memory, wait, offset, size, data, count,
                                              events, event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem memory, cl_bool wait, std::size_t offset,
                           std::size_t size, void* data, cl_uint count, const cl_event* events,
                           cl_event* event) {
  if (size == vector_bytes) ++seen.reads;
  return real(clEnqueueReadBuffer, __func__)(queue, memory, wait, offset, size, data, count, events,
                                             event);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
