#include "runtime/staging.hpp"

#include "core/parallel.hpp"

#include <cstring>

namespace clsolve::detail {

void staging::send(const void* data, const cl::Buffer& to, std::size_t offset, std::size_t size) {
  if (!memory_) memory_.emplace(queue_, journeys_.size() * piece_bytes);
  std::byte* const pieces = memory_->data();
  const std::size_t threads =
      std::min(to_size(threads_for(static_cast<extent>(size / 16))), most_threads);
  in_parallel(static_cast<std::int32_t>(threads), [&](std::int32_t thread) {
    std::size_t own = 2 * to_size(thread);
    for (std::size_t at = to_size(thread) * piece_bytes; at < size; at += threads * piece_bytes) {
      cl::Event& journey = journeys_.at(own);
      std::byte* const piece = pieces + own * piece_bytes;
      const std::size_t bytes = std::min(size - at, piece_bytes);
      if (journey() != nullptr) check(std::exchange(journey, {}).wait(), "clWaitForEvents");
      std::memcpy(piece, static_cast<const std::byte*>(data) + at, bytes);
      check(queue_.enqueueWriteBuffer(to, CL_FALSE, offset + at, bytes, piece, nullptr, &journey),
            "clEnqueueWriteBuffer");
      check(queue_.flush(), "clFlush");
      own ^= 1U;
    }
  });
}

}  // namespace clsolve::detail
