#pragma once

#include "runtime/pinned_memory.hpp"

#include <array>
#include <optional>

namespace clsolve::detail {

/// Sends large arrays to a device that has memory of its own. Its driver would copy them to pinned
/// memory on one thread, at a fraction of the bus's speed. Here several threads do.
class staging {
 public:
  /// Smaller arrays gain nothing.
  static constexpr std::size_t least_bytes = std::size_t{4} << 20;

  explicit staging(const cl::CommandQueue& queue) : queue_(queue) {}

  /// When it returns, `data` has been read, but the device may not have it all yet.
  void send(const void* data, const cl::Buffer& to, std::size_t offset, std::size_t size);

 private:
  static constexpr std::size_t piece_bytes = std::size_t{1} << 20;
  static constexpr std::size_t most_threads = 6;

  const cl::CommandQueue& queue_;
  std::optional<pinned_block> memory_;
  /// A thread fills one of its two pieces while the other travels.
  std::array<cl::Event, 2 * most_threads> journeys_;
};

}  // namespace clsolve::detail
