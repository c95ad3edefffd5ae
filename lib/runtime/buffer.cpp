#include <clsolve/buffer.hpp>

#include "core/fail.hpp"
#include "runtime/command_queue.hpp"
#include "runtime/transfer.hpp"

namespace clsolve::detail {
namespace {

/// The caller releases the buffer. Idle workspace makes way for it if need be.
cl_mem allocate(executor& exec, extent bytes, const void* data, bool uses_data = false) {
  const command_queue& queue = exec.queue();
  const extent largest = largest_buffer(exec);
  if (bytes > largest)
    fail(error_code::out_of_memory, "cannot allocate {} bytes: the largest buffer on {} has {}",
         bytes, exec.device().name(), largest);
  cl_int status = CL_SUCCESS;
  cl_mem_flags flags = CL_MEM_READ_WRITE;
  if (data != nullptr) flags |= CL_MEM_COPY_HOST_PTR;
  // Without this PoCL allocates at the first launch, and aborts the process if it cannot.
  if (exec.device().kind() == device_kind::cpu) flags |= CL_MEM_ALLOC_HOST_PTR;
  if (uses_data) flags = CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR;
  const auto create = [&] {
    return clCreateBuffer(queue.context()(), flags, to_size(bytes), const_cast<void*>(data),
                          &status);
  };
  cl_mem memory = create();
  if (status != CL_SUCCESS && exec.workspace().bytes() > 0) {
    exec.workspace().release();
    check(queue.handle().finish(), "clFinish");
    memory = create();
  }
  if (status != CL_SUCCESS) fail_opencl(status, fmt::format("allocating {} bytes", bytes));
  if (data != nullptr) exec.queue().counts().bytes_to_device += bytes;
  return memory;
}

}  // namespace

extent largest_buffer(const executor& exec) {
  return static_cast<extent>(info<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(exec.queue().device()));
}

const void* non_null(const void* values, extent count) {
  require(values != nullptr || count <= 0, "the pointer to {} values is null", count);
  return values;
}

matrix_ref part_of(const matrix_ref& array, extent first, extent count) {
  require(first >= 0 && count >= 0 && count <= array.rows - first,
          "a buffer of {} has no {} elements from {} on", array.rows, count, first);
  return array.block(first, 0, count, 1);
}

device_array::device_array(executor& exec, element_type type, extent size, const void* data)
    : ref_(checked({nullptr, type, size, 1, 1, size})) {
  if (size == 0) return;
  if (data == nullptr || !is_staged(exec, size * size_of(type))) {
    ref_.memory = allocate(exec, size * size_of(type), data);
    return;
  }
  // NVIDIA's driver would keep a copy on the host until the buffer's first use.
  device_array filled(exec, type, size);
  start_upload(exec, data, filled.ref_);
  *this = std::move(filled);
}

device_array device_array::borrowing(executor& exec, element_type type, extent size, void* data) {
  device_array made;
  made.ref_ = checked({nullptr, type, size, 1, 1, size});
  if (size == 0) return made;
  const bool shares = shares_memory(exec, type, data);
  made.ref_.memory = allocate(exec, size * size_of(type), shares ? data : nullptr, shares);
  if (!shares) start_upload(exec, data, made.ref_);
  return made;
}

device_array::~device_array() {
  if (ref_.memory != nullptr) clReleaseMemObject(ref_.memory);
}

}  // namespace clsolve::detail
