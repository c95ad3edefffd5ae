#include "runtime/pocl.hpp"

#include "codegen/embedded.hpp"
#include "codegen/generate.hpp"
#include "runtime/compiler.hpp"

#include <array>

namespace clsolve::detail {

bool is_pocl(const cl::Device& device) {
  return info<CL_PLATFORM_NAME>(cl::Platform(info<CL_DEVICE_PLATFORM>(device))) == pocl_platform &&
         (info<CL_DEVICE_TYPE>(device) & CL_DEVICE_TYPE_CPU) != 0;
}

std::string adapted_to_pocl(std::string_view source) {
  std::string adapted(embedded_file("drivers/pocl_builtins.cl"));
  adapted += embedded_file("drivers/pocl_entry.cl");
  for (std::size_t at = 0; (at = next_kernel(source)) != std::string_view::npos;) {
    const std::size_t body = source.find('{', at) + 1;
    adapted.append(source.substr(0, body)).append(" ENTER_KERNEL");
    source.remove_prefix(body);
  }
  return adapted.append(source);
}

void compile_by_idle_launch(const cl::CommandQueue& queue, cl::Kernel& kernel) {
  require_compiler();
  // OpenCL does not tell an argument's size, but it refuses a wrong one.
  constexpr std::array<std::byte, sizeof(cl_long16)> zeros{};
  for (cl_uint index = 0; index < info<CL_KERNEL_NUM_ARGS>(kernel); ++index) {
    std::size_t size = zeros.size();
    while (size > 1 && kernel.setArg(index, size, zeros.data()) != CL_SUCCESS) size /= 2;
  }
  // PoCL would compile another form of the kernel for offsets that are all zero.
  cl::Event done;
  check(queue.enqueueNDRangeKernel(kernel, {0, 1, 0}, {1, 1, 1}, {1, 1, 1}, nullptr, &done),
        "clEnqueueNDRangeKernel");
  check(done.wait(), "clWaitForEvents");
}

}  // namespace clsolve::detail
