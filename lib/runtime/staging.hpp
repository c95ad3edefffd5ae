#pragma once

#include "runtime/pinned_memory.hpp"

namespace clsolve::detail {

/// Sends large arrays to a device that has memory of its own. Its driver would copy them to pinned
/// memory on one thread, at a fraction of the bus's speed. Here several threads do.
class staging {
 public:
  /// Smaller arrays gain nothing.
  static constexpr std::size_t least_bytes = std::size_t{4} << 20;

  /// It has a queue of its own, so it never waits for other work.
  staging(const cl::Context& context, const cl::Device& device);

  /// When it returns, the device has the data. No work on `to` may be under way.
  void send(const void* data, const cl::Buffer& to, std::size_t offset, std::size_t size);

 private:
  static constexpr std::size_t piece_bytes = std::size_t{1} << 20;
  static constexpr std::size_t most_threads = 6;

  cl::CommandQueue queue_;
  /// A thread fills one of its two pieces while the other travels.
  pinned_block pieces_;
};

}  // namespace clsolve::detail
