// Runs small kernels that a driver is known to get wrong, without the library's own kernels:
//   clsolve-driver-faults FILE.cl...
// Each file's kernel `check` runs as 16 work-items, and each must leave 1 in `right`. They are one
// group, unless the kernel requires another size.

#include <clsolve/clsolve.hpp>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/opencl.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <iostream>

namespace {

void check(cl_int status) {
  if (status != CL_SUCCESS) throw std::runtime_error("OpenCL status " + std::to_string(status));
}

bool is_right(const clsolve::context& ctx, const std::string& source) {
  constexpr std::size_t items = 16;
  const char* text = source.c_str();
  cl_int status = CL_SUCCESS;
  const std::shared_ptr<_cl_program> program(
      clCreateProgramWithSource(ctx.handle(), 1, &text, nullptr, &status), clReleaseProgram);
  check(clBuildProgram(program.get(), 0, nullptr, "-cl-std=CL1.2", nullptr, nullptr));
  const std::shared_ptr<_cl_kernel> kernel(clCreateKernel(program.get(), "check", &status),
                                           clReleaseKernel);
  check(status);

  std::array<std::size_t, 3> required{};
  check(clGetKernelWorkGroupInfo(kernel.get(), ctx.device().handle(),
                                 CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required,
                                 required.data(), nullptr));
  const std::size_t group = required[0] == 0 ? items : required[0];

  // An argument, so that the compiler cannot work the answer out.
  const cl_int n = 4;
  const clsolve::buffer<cl_int> right(ctx, std::vector<cl_int>(items));
  cl_mem memory = right.handle();
  check(clSetKernelArg(kernel.get(), 0, sizeof(cl_mem), static_cast<const void*>(&memory)));
  check(clSetKernelArg(kernel.get(), 1, sizeof n, &n));
  check(clEnqueueNDRangeKernel(ctx.queue(), kernel.get(), 1, nullptr, &items, &group, 0, nullptr,
                               nullptr));
  return std::ranges::count(right.read(), 1) == items;
}

}  // namespace

int main(int argc, char** argv) try {
  const auto ctx = clsolve::context::create_default();
  bool all_right = true;
  for (const std::string path : std::vector(argv + 1, argv + argc)) {
    std::ifstream file(path);
    const bool right = is_right(ctx, {std::istreambuf_iterator<char>(file), {}});
    std::cout << path << (right ? ": right\n" : ": WRONG\n");
    all_right = all_right && right;
  }
  return all_right ? 0 : 1;
} catch (const std::exception& e) {
  std::cerr << e.what() << '\n';
  return 2;
}
