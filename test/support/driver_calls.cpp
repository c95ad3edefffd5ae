#include "support/driver_calls.hpp"

#include "support/setting.hpp"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/opencl.h>

#include <atomic>
#include <cstring>

namespace clsolve::test {
namespace {

std::atomic<extent> buffers;
std::atomic<extent> bytes;
std::atomic<extent> launches;
std::atomic<extent> groups;
std::atomic<extent> wide_launches;
std::atomic<extent> flushes;
std::atomic<extent> failed_builds;
std::atomic<extent> most_groups;
driver_faults faults_now;
bool ran_out = false;

}  // namespace

driver_calls calls_so_far() {
  return {buffers, bytes, launches, groups, wide_launches, flushes, failed_builds};
}
extent take_most_groups() { return most_groups.exchange(0); }

faulty_driver::faulty_driver(const driver_faults& faults) {
  faults_now = faults;
  ran_out = false;
}
faulty_driver::~faulty_driver() { faults_now = {}; }
bool faulty_driver::has_run_out() { return ran_out; }

}  // namespace clsolve::test

#ifdef __linux__

#include <dlfcn.h>

#define FORWARD(name) reinterpret_cast<decltype(&(name))>(dlsym(RTLD_NEXT, #name))

namespace clsolve::test {
namespace {

cl_int status_of_running_out() {
  return faults_now.runs_out_of_resources ? CL_OUT_OF_RESOURCES : CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

cl_int give_text(const char* text, std::size_t room, void* value, std::size_t* size) {
  if (size != nullptr) *size = std::strlen(text) + 1;
  if (value != nullptr) std::memcpy(value, text, std::min(room, std::strlen(text) + 1));
  return CL_SUCCESS;
}

bool runs_out(extent& left) {
  if (left < 0) return false;
  const bool out = left == 0;
  if (!out || faults_now.recovers) --left;
  ran_out = ran_out || out;
  return out;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, std::size_t size,
                                 void* data, cl_int* status) {
  static const auto create = FORWARD(clCreateBuffer);
  if (runs_out(faults_now.allocations_left)) {
    *status = status_of_running_out();
    return nullptr;
  }
  ++buffers;
  bytes += static_cast<extent>(size);
  return create(context, flags, size, data, status);
}

extern "C" cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel,
                                         cl_uint dimensions, const std::size_t* offset,
                                         const std::size_t* items, const std::size_t* group,
                                         cl_uint waits, const cl_event* after, cl_event* event) {
  static const auto enqueue = FORWARD(clEnqueueNDRangeKernel);
  const bool is_idle = event != nullptr && offset != nullptr && offset[0] == 0 && items[0] == 1;
  if (is_idle) return enqueue(queue, kernel, dimensions, offset, items, group, waits, after, event);
  if (runs_out(faults_now.launches_left)) return status_of_running_out();
  extent count = 1;
  for (cl_uint k = 0; k < dimensions && group != nullptr; ++k)
    count *= static_cast<extent>(items[k] / group[k]);
  ++launches;
  groups += count;
  if (items[0] > 1 || (dimensions > 1 && items[1] > 1)) ++wide_launches;
  most_groups = std::max(most_groups.load(), count);
  return enqueue(queue, kernel, dimensions, offset, items, group, waits, after, event);
}

extern "C" cl_int clFlush(cl_command_queue queue) {
  static const auto flush = FORWARD(clFlush);
  ++flushes;
  return flush(queue);
}

extern "C" cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, std::size_t room,
                                  void* value, std::size_t* size) {
  static const auto get = FORWARD(clGetDeviceInfo);
  if (faults_now.gpu_local_memory > 0 && value != nullptr &&
      (name == CL_DEVICE_TYPE || name == CL_DEVICE_LOCAL_MEM_SIZE)) {
    const cl_int status = get(device, name, room, value, size);
    *static_cast<cl_ulong*>(value) =
        name == CL_DEVICE_TYPE ? CL_DEVICE_TYPE_GPU : faults_now.gpu_local_memory;
    return status;
  }
  const char* text = nullptr;
  if (name == CL_DEVICE_EXTENSIONS && faults_now.lacks_double) text = "cl_khr_icd";
  if (name == CL_DRIVER_VERSION) text = faults_now.version;
  if (name == CL_DEVICE_NAME) text = faults_now.name;
  if (text == nullptr) return get(device, name, room, value, size);
  return give_text(text, room, value, size);
}

extern "C" cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name,
                                    std::size_t room, void* value, std::size_t* size) {
  static const auto get = FORWARD(clGetPlatformInfo);
  if (name != CL_PLATFORM_NAME || faults_now.platform == nullptr)
    return get(platform, name, room, value, size);
  return give_text(faults_now.platform, room, value, size);
}

extern "C" cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                                 const char* flags, void(CL_CALLBACK* notify)(cl_program, void*),
                                 void* data) {
  static const auto build = FORWARD(clBuildProgram);
  const cl_int status = faults_now.needs_its_header && std::strstr(flags, "_OPENCL_H_") != nullptr
                            ? CL_BUILD_PROGRAM_FAILURE
                            : build(program, count, devices, flags, notify, data);
  if (status != CL_SUCCESS) ++failed_builds;
  return status;
}

extern "C" cl_program clCreateProgramWithBinary(cl_context context, cl_uint count,
                                                const cl_device_id* devices,
                                                const std::size_t* sizes,
                                                const unsigned char** binaries, cl_int* statuses,
                                                cl_int* status) {
  static const auto create = FORWARD(clCreateProgramWithBinary);
  if (!faults_now.refuses_binaries)
    return create(context, count, devices, sizes, binaries, statuses, status);
  *status = CL_INVALID_BINARY;
  return nullptr;
}

// Oclgrind 21.10 keeps its record of initialised bytes when a buffer is released, and applies it to
// the next buffer that gets the same address. If that one is larger, bytes that kernels have
// written count as uninitialised. So for a simulator, buffers are never released.
extern "C" cl_int clReleaseMemObject(cl_mem memory) {
  static const auto release = FORWARD(clReleaseMemObject);
  return tiny() ? CL_SUCCESS : release(memory);
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

}  // namespace clsolve::test

#endif
