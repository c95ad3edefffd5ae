#pragma once

#include "core/numbers.hpp"
#include "runtime/opencl.hpp"

#include <optional>

namespace clsolve::detail {

/// Host memory that the driver has pinned. Making it waits.
class pinned_block {
 public:
  pinned_block(const cl::CommandQueue& queue, std::size_t size);
  pinned_block(const pinned_block&) = delete;
  pinned_block& operator=(const pinned_block&) = delete;
  ~pinned_block();

  std::byte* data() const { return mapped_; }

 private:
  const cl::CommandQueue& queue_;
  cl::Buffer buffer_;
  std::byte* mapped_ = nullptr;
};

/// A small stack of places in such memory. A GPU's driver may block in a read into any other, even
/// when it is asked not to.
class pinned_memory {
 public:
  explicit pinned_memory(const cl::CommandQueue& queue) : queue_(queue) {}

  /// The place that `take` would take, or null if there is none for that many bytes. The first call
  /// allocates and waits.
  void* next_place(extent bytes);
  void take() { ++taken_; }
  void give_back() { --taken_; }

 private:
  const cl::CommandQueue& queue_;
  std::optional<pinned_block> block_;
  extent taken_ = 0;
};

}  // namespace clsolve::detail
