#pragma once

#include "runtime/opencl.hpp"

#include <string>

// Mesa's llvmpipe leaves long loops in silence. On it, each kernel finds out whether that happened.

namespace clsolve::detail {

inline bool cuts_loops_short(std::string_view device_name) {
  return device_name.starts_with("llvmpipe");
}

/// A program in which each kernel takes a watch's memory as its first argument.
std::string with_loops_watched(std::string_view source);

class loop_watch {
 public:
  explicit loop_watch(const cl::Context& context);

  const cl::Buffer& memory() const { return words_; }
  /// Waits for the kernel, and throws `error_code::unsupported` if it was cut short.
  void require_whole(const cl::CommandQueue& queue, std::string_view kernel) const;

 private:
  cl::Buffer words_;
};

}  // namespace clsolve::detail
