#include "runtime/pinned_memory.hpp"

namespace clsolve::detail {
namespace {

constexpr extent place_bytes = 64;
/// One for each depth to which solves are nested in each other's callbacks.
constexpr extent place_count = 8;

}  // namespace

pinned_block::pinned_block(const cl::CommandQueue& queue, std::size_t size) : queue_(queue) {
  cl_int status = CL_SUCCESS;
  buffer_ = cl::Buffer(cl::Context(info<CL_QUEUE_CONTEXT>(queue_)), CL_MEM_ALLOC_HOST_PTR, size,
                       nullptr, &status);
  check(status, "clCreateBuffer");
  mapped_ = static_cast<std::byte*>(queue_.enqueueMapBuffer(
      buffer_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size, nullptr, nullptr, &status));
  check(status, "clEnqueueMapBuffer");
}

pinned_block::~pinned_block() {
  // The barrier keeps an unfinished transfer ahead of this on an out-of-order queue.
  queue_.enqueueBarrierWithWaitList();
  queue_.enqueueUnmapMemObject(buffer_, mapped_);
  queue_.flush();
}

void* pinned_memory::next_place(extent bytes) {
  if (bytes > place_bytes || taken_ == place_count) return nullptr;
  if (!block_) block_.emplace(queue_, place_bytes * place_count);
  return block_->data() + taken_ * place_bytes;
}

}  // namespace clsolve::detail
