#include "block_factors.hpp"

#include "rank_device.hpp"

#include <CL/cl.h>

#include <algorithm>

namespace clsolve::petsc {
namespace {

using scalar = PetscScalar;

template <class T>
buffer<T> upload(const context& ctx, std::span<const T> values) {
  buffer<T> copy(ctx, std::ssize(values));
  copy.write(values.data(), copy.size());
  return copy;
}

any_preconditioner<scalar> factor(const context& ctx, const block_arrays& a,
                                  const named_options& options) {
  const buffer<PetscInt> offsets = upload(ctx, a.offsets);
  const buffer<PetscInt> columns = upload(ctx, a.columns);
  const buffer<scalar> values = upload(ctx, a.values);
  constexpr PetscInt largest_block = 8;
  preconditioner_options chosen = options.for_preconditioner();
  if (chosen.block_size == 0) chosen.block_size.reset();
  if (!chosen.block_size && a.block_size > 1 && a.block_size <= largest_block)
    chosen.block_size = a.block_size;
  chosen.multigrid.near_null = a.near_null;
  chosen.multigrid.coordinates = a.coordinates;
  chosen.multigrid.gradient = a.gradient;
  return make_preconditioner(
      ctx, options.preconditioner,
      csr_view<const scalar>::wrap(ctx, a.size(), a.size(), offsets, columns, values), chosen);
}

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

block_factors::block_factors(const context& ctx, const block_arrays& a,
                             const named_options& options)
    : context_(ctx),
      factors_(factor(ctx, a, options)),
      staging_(ctx, ctx.device().shares_host_memory() ? 0 : a.size()) {}

void block_factors::refresh(const block_arrays& a) {
  const buffer<scalar> values = upload(context_, a.values);
  factors_.refactor(values);
  status_ = factors_.status();
}

const any_preconditioner<scalar>& block_factors::transpose() {
  return transpose_ ? *transpose_ : transpose_.emplace(factors_.transposed());
}

void block_factors::apply(const scalar* b, scalar* x, bool transposed) {
  const std::int64_t size = factors_.size();
  if (size == 0) return;
  const any_preconditioner<scalar>& m = transposed ? transpose() : factors_;
  if (staging_.size() > 0) {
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
