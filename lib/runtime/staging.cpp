#include "runtime/staging.hpp"

#include "core/parallel.hpp"

#include <cstring>

namespace clsolve::detail {
namespace {

cl::CommandQueue new_queue(const cl::Context& context, const cl::Device& device) {
  cl_int status = CL_SUCCESS;
  cl::CommandQueue queue(context, device, 0, &status);
  check(status, "clCreateCommandQueue");
  return queue;
}

}  // namespace

staging::staging(const cl::Context& context, const cl::Device& device)
    : queue_(new_queue(context, device)), pieces_(queue_, 2 * most_threads * piece_bytes) {}

void staging::send(const void* data, const cl::Buffer& to, std::size_t offset, std::size_t size) {
  const std::size_t threads =
      std::min(to_size(threads_for(static_cast<extent>(size / 16))), most_threads);
  in_parallel(static_cast<std::int32_t>(threads), [&](std::int32_t thread) {
    std::byte* piece = pieces_.data() + 2 * to_size(thread) * piece_bytes;
    std::byte* other = piece + piece_bytes;
    cl::Event journey;
    for (std::size_t at = to_size(thread) * piece_bytes; at < size; at += threads * piece_bytes) {
      const std::size_t bytes = std::min(size - at, piece_bytes);
      std::memcpy(piece, static_cast<const std::byte*>(data) + at, bytes);
      if (journey() != nullptr) check(journey.wait(), "clWaitForEvents");
      check(queue_.enqueueWriteBuffer(to, CL_FALSE, offset + at, bytes, piece, nullptr, &journey),
            "clEnqueueWriteBuffer");
      check(queue_.flush(), "clFlush");
      std::swap(piece, other);
    }
  });
  check(queue_.finish(), "clFinish");
}

}  // namespace clsolve::detail
