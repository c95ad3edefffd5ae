#include "opencl_watch.hpp"

#include <CL/cl.h>
#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <memory>

namespace {

double launches = 0;
double transfers = 0;
double bytes_moved = 0;
std::atomic<std::size_t> bytes_held = 0;
std::size_t most_held = 0;
std::optional<long> calls_left;

bool fails() { return calls_left && --*calls_left < 0; }

bool fails_to_move(std::size_t bytes) {
  ++transfers;
  bytes_moved += static_cast<double>(bytes);
  return fails();
}

template <auto Ours>
auto real(const char* name) {
  static const auto found =
      reinterpret_cast<decltype(Ours)>(dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), name));
  return found;
}

void note_release(cl_mem /*memory*/, void* size) {
  bytes_held -= *std::unique_ptr<std::size_t>(static_cast<std::size_t*>(size));
}

}  // namespace

namespace opencl_watch {

double peak_bytes() { return static_cast<double>(most_held); }
void fail_after(std::optional<long> calls) { calls_left = calls; }
bool has_failed() { return calls_left.value_or(0) < 0; }

iteration_counts::iteration_counts(KSP ksp) {
  const auto note = [](KSP /*ksp*/, PetscInt iteration, PetscReal /*norm*/,
                       void* self) -> PetscErrorCode {
    auto& counts = *static_cast<iteration_counts*>(self);
    counts.last_ = {static_cast<double>(iteration),
                    launches,
                    transfers,
                    bytes_moved,
                    petsc_isend_ct,
                    petsc_isend_len,
                    petsc_allreduce_ct};
    if (iteration <= 2) counts.second_ = counts.last_;
    return 0;
  };
  PetscCallVoid(KSPMonitorSet(ksp, note, this, nullptr));
}

std::string iteration_counts::as_json() const {
  constexpr std::array names{"launches", "transfers",  "transferred_bytes",
                             "messages", "sent_bytes", "reductions"};
  std::string text;
  for (std::size_t k = 1; k < last_.size(); ++k) {
    double mean = (last_.at(k) - second_.at(k)) / std::max(last_[0] - second_[0], 1.0);
    MPI_Allreduce(MPI_IN_PLACE, &mean, 1, MPI_DOUBLE, MPI_MAX, PETSC_COMM_WORLD);
    text += std::string(k > 1 ? ", \"" : "\"") + names.at(k - 1) + "\": " + std::to_string(mean);
  }
  return text;
}

}  // namespace opencl_watch

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, std::size_t size, void* value,
                       std::size_t* needed) {
  const cl_int status = real<clGetDeviceInfo>(__func__)(device, name, size, value, needed);
  if (name == CL_DEVICE_HOST_UNIFIED_MEMORY && value != nullptr && std::getenv("OWN_MEMORY"))
    *static_cast<cl_bool*>(value) = CL_FALSE;
  return status;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, std::size_t size, void* data,
                      cl_int* status) {
  if (fails()) {
    *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return nullptr;
  }
  cl_mem made = real<clCreateBuffer>(__func__)(context, flags, size, data, status);
  if ((flags & CL_MEM_COPY_HOST_PTR) != 0) bytes_moved += static_cast<double>(size);
  if (made == nullptr || (flags & CL_MEM_USE_HOST_PTR) != 0) return made;
  most_held = std::max(most_held, bytes_held += size);
  clSetMemObjectDestructorCallback(made, note_release, new std::size_t(size));
  return made;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const std::size_t* offset, const std::size_t* global,
                              const std::size_t* local, cl_uint count, const cl_event* events,
                              cl_event* event) {
  ++launches;
  if (fails()) return CL_INVALID_COMMAND_QUEUE;
  return real<clEnqueueNDRangeKernel>(__func__)(queue, kernel, dimensions, offset, global, local,
                                                count, events, event);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem memory, cl_bool wait, std::size_t offset,
                            std::size_t size, const void* data, cl_uint count,
                            const cl_event* events, cl_event* event) {
  if (fails_to_move(size)) return CL_INVALID_COMMAND_QUEUE;
  return real<clEnqueueWriteBuffer>(__func__)(queue, memory, wait, offset, size, data, count,
                                              events, event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem memory, cl_bool wait, std::size_t offset,
                           std::size_t size, void* data, cl_uint count, const cl_event* events,
                           cl_event* event) {
  if (fails_to_move(size)) return CL_INVALID_COMMAND_QUEUE;
  return real<clEnqueueReadBuffer>(__func__)(queue, memory, wait, offset, size, data, count, events,
                                             event);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
