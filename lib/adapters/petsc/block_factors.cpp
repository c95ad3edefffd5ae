#include "block_factors.hpp"

#include "rank_device.hpp"

#include <CL/cl.h>

#include <numeric>

namespace clsolve::petsc {
namespace {

using scalar = PetscScalar;

template <class T>
buffer<T> upload(const context& ctx, std::span<const T> values) {
  buffer<T> copy(ctx, std::ssize(values));
  copy.write(values.data(), copy.size());
  return copy;
}

host_matrix<scalar> to_host(const block_arrays& a, std::vector<scalar> values) {
  return host_matrix<scalar>::csr(a.size(), a.size(), {a.offsets.begin(), a.offsets.end()},
                                  {a.columns.begin(), a.columns.end()}, std::move(values));
}

host_matrix<scalar> reordered(const block_arrays& a, const preparation& by) {
  return by.matrix(to_host(a, {a.values.begin(), a.values.end()}));
}

std::vector<std::int32_t> counting(std::size_t size) {
  std::vector<std::int32_t> numbers(size);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

std::vector<std::int32_t> inverse_of(const std::vector<std::int32_t>& order) {
  std::vector<std::int32_t> inverse(order.size());
  std::int32_t place = 0;
  for (const std::int32_t row : order) inverse[static_cast<std::size_t>(row)] = place++;
  return inverse;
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

block_factors::permutation::permutation(const context& ctx, const std::vector<std::int32_t>& order)
    : offsets(ctx, counting(order.size() + 1)),
      columns(ctx, order),
      ones(ctx, std::vector<scalar>(order.size(), 1)),
      matrix(csr_view<scalar>::wrap(ctx, ones.size(), ones.size(), offsets, columns, ones)) {}

block_factors::reordering::reordering(const context& ctx, preparation made)
    : by(std::move(made)),
      into(ctx, by.row_order()),
      out_of(ctx, inverse_of(by.row_order())),
      between(ctx, into.ones.size()) {}

block_factors::block_factors(const context& ctx, const block_arrays& a,
                             const factor_settings& settings)
    : context_(ctx), size_(a.size()), staging_(ctx, ctx.device().shares_host_memory() ? 0 : size_) {
  if (settings.chosen_order() == ordering::natural) {
    factor(a.offsets, a.columns, a.values, settings);
    return;
  }
  // The order has to suit all the values that the pattern may get later.
  const host_matrix<scalar> pattern = to_host(a, std::vector<scalar>(a.values.size(), 1));
  reordering_.emplace(ctx, settings.chosen_order() == ordering::minimum_degree
                               ? minimum_degree(pattern)
                               : reverse_cuthill_mckee(pattern));
  const host_matrix<scalar> b = reordered(a, reordering_->by);
  factor<std::int32_t>(b.offsets(), b.columns(), b.values(), settings);
}

template <class Index>
void block_factors::factor(std::span<const Index> offsets, std::span<const Index> columns,
                           std::span<const scalar> values, const factor_settings& settings) {
  const buffer<Index> starts = upload(context_, offsets);
  const buffer<Index> places = upload(context_, columns);
  const buffer<scalar> entries = upload(context_, values);
  const auto a = csr_view<const scalar>::wrap(context_, size_, size_, starts, places, entries);
  const int fill = settings.is_complete() ? complete_fill : static_cast<int>(settings.fill);
  if (settings.is_hermitian())
    factors_ =
        ic<scalar>(context_, a,
                   {.fill = fill, .shift = settings.boost, .raise_shift = !settings.is_complete()});
  else
    factors_ = ilu<scalar>(
        context_, a,
        {.fill = fill, .pivot_tolerance = settings.zero_pivot, .pivot_boost = settings.boost});
}

void block_factors::refresh(const block_arrays& a) {
  const buffer<scalar> values =
      reordering_ ? upload<scalar>(context_, reordered(a, reordering_->by).values())
                  : upload(context_, a.values);
  if (auto* hermitian = std::get_if<ic<scalar>>(&factors_))
    return hermitian->refresh_and_shift(values);
  std::get<ilu<scalar>>(factors_).refresh(values);
}

const sparse_factors<scalar>& block_factors::factors() const {
  if (const auto* hermitian = std::get_if<ic<scalar>>(&factors_)) return *hermitian;
  return std::get<ilu<scalar>>(factors_);
}

std::int64_t block_factors::faulty_row() const {
  const std::int64_t row = factors().status().row();
  return reordering_ ? reordering_->by.row_order().at(static_cast<std::size_t>(row)) : row;
}

std::string block_factors::pivot_summary() const {
  if (const auto* hermitian = std::get_if<ic<scalar>>(&factors_))
    return "shift of the diagonal: " + std::to_string(hermitian->shift());
  return "boosted pivots: " + std::to_string(std::get<ilu<scalar>>(factors_).boosted_pivots());
}

void block_factors::solve(const vector_view<const scalar>& b, const vector& x, bool transposed) {
  const sparse_factors<scalar> m = transposed ? factors().transposed() : factors();
  if (!reordering_) return m.apply(b, x);
  multiply(context_, 1, reordering_->into.matrix, b, 0, reordering_->between);
  m.apply(reordering_->between);
  multiply(context_, 1, reordering_->out_of.matrix, reordering_->between, 0, x);
}

void block_factors::apply(const scalar* b, scalar* x, bool transposed) {
  if (size_ == 0) return;
  if (staging_.size() > 0) {
    staging_.write(b, size_);
    solve(staging_, staging_, transposed);
    return staging_.read(x, size_);
  }
  const borrowed_array from(context_, b, size_, CL_MEM_READ_ONLY);
  const borrowed_array to(context_, x, size_, CL_MEM_READ_WRITE);
  solve(vector::wrap(from.handle(), size_), vector::wrap(to.handle(), size_), transposed);
  to.enqueue_return();
  context_.finish();
}

}  // namespace clsolve::petsc
