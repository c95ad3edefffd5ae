#include "runtime/loop_watch.hpp"

#include "codegen/embedded.hpp"
#include "codegen/generate.hpp"
#include "core/fail.hpp"

#include <array>

namespace clsolve::detail {
namespace {

/// The place of the brace that closes one that is open at the start.
std::size_t closing_brace(std::string_view text) {
  std::size_t at = 0;
  for (int depth = 1; depth > 0; ++at) {
    if (text.at(at) == '{') ++depth;
    if (text.at(at) == '}') --depth;
  }
  return at - 1;
}

}  // namespace

std::string with_loops_watched(std::string_view source) {
  std::string watched(embedded_file("drivers/loop_watch.cl"));
  const auto copy_up_to = [&](std::size_t end, std::string_view addition) {
    watched.append(source.substr(0, end)).append(addition);
    source.remove_prefix(end);
  };
  for (std::size_t at = 0; (at = next_kernel(source)) != std::string_view::npos;) {
    copy_up_to(at, "");
    copy_up_to(source.find('(') + 1, "global int* loop_watch, ");
    copy_up_to(source.find('{') + 1,
               "\nDISMISS_SPARE_LANES\n#define return return end_loop_watch(loop_watch)\n");
    copy_up_to(closing_brace(source), "return;\n#undef return\n");
  }
  return watched.append(source);
}

loop_watch::loop_watch(const cl::Context& context) {
  std::array<cl_int, 2> words{0, 3};
  cl_int status = CL_SUCCESS;
  words_ = {context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof words, words.data(), &status};
  check(status, "clCreateBuffer");
}

void loop_watch::require_whole(const cl::CommandQueue& queue, std::string_view kernel) const {
  cl_int was_cut = 0;
  check(queue.enqueueReadBuffer(words_, CL_TRUE, 0, sizeof was_cut, &was_cut),
        "clEnqueueReadBuffer");
  if (was_cut == 0) return;
  was_cut = 0;
  check(queue.enqueueWriteBuffer(words_, CL_TRUE, 0, sizeof was_cut, &was_cut),
        "clEnqueueWriteBuffer");
  fail(
      error_code::unsupported,
      "this problem is too large for llvmpipe, which ends a kernel's loops after 65,535 rounds, as "
      "it did in {}; use another OpenCL driver, such as PoCL",
      kernel);
}

}  // namespace clsolve::detail
