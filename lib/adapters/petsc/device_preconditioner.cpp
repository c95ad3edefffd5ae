#include "device_preconditioner.hpp"

#include "rank_device.hpp"

#include <CL/cl.h>

namespace clsolve::petsc {
namespace {

using scalar = PetscScalar;

/// An array of the host's, as a buffer of a device that shares the host's memory.
class borrowed_array {
 public:
  borrowed_array(const context& ctx, const scalar* data, std::int64_t size, cl_mem_flags access)
      : queue_(ctx.queue()), bytes_(static_cast<std::size_t>(size) * sizeof(scalar)) {
    cl_int status = CL_SUCCESS;
    memory_ = clCreateBuffer(ctx.handle(), CL_MEM_USE_HOST_PTR | access, bytes_,
                             const_cast<scalar*>(data), &status);
    check(status, "clCreateBuffer");
  }
  borrowed_array(const borrowed_array&) = delete;
  borrowed_array& operator=(const borrowed_array&) = delete;
  /// Even after an error, no kernel may go on using the array.
  ~borrowed_array() {
    clFinish(queue_);
    clReleaseMemObject(memory_);
  }

  cl_mem handle() const { return memory_; }

  /// OpenCL promises the host what kernels wrote only once the buffer has been mapped.
  void enqueue_return() const {
    cl_int status = CL_SUCCESS;
    void* mapped = clEnqueueMapBuffer(queue_, memory_, CL_FALSE, CL_MAP_READ, 0, bytes_, 0, nullptr,
                                      nullptr, &status);
    check(status, "clEnqueueMapBuffer");
    check(clEnqueueUnmapMemObject(queue_, memory_, mapped, 0, nullptr, nullptr),
          "clEnqueueUnmapMemObject");
  }

 private:
  cl_command_queue queue_;
  std::size_t bytes_;
  cl_mem memory_ = nullptr;
};

}  // namespace

device_preconditioner::device_preconditioner(const context& ctx, any_preconditioner<scalar> m)
    : context_(ctx),
      m_(std::move(m)),
      staging_(ctx, ctx.device().shares_host_memory() ? 0 : m_.size()) {}

any_preconditioner<scalar>& device_preconditioner::oriented(bool transposed) {
  if (!transposed) return m_;
  return transpose_ ? *transpose_ : transpose_.emplace(m_.transposed());
}

void device_preconditioner::apply(const scalar* b, scalar* x, bool transposed) {
  const std::int64_t size = m_.size();
  const any_preconditioner<scalar>& m = oriented(transposed);
  if (staging_.size() == size) {
    staging_.write(b, size);
    m.apply(staging_);
    return staging_.read(x, size);
  }
  const borrowed_array from(context_, b, size, CL_MEM_READ_ONLY);
  const borrowed_array to(context_, x, size, CL_MEM_READ_WRITE);
  m.apply(vector_view<const scalar>::wrap(from.handle(), size),
          vector_view<scalar>::wrap(to.handle(), size));
  to.enqueue_return();
  context_.finish();
}

}  // namespace clsolve::petsc
