// PoCL before 6 counts a finished launch against the copy of the kernel that it loaded last, and
// aborts when that count runs out. It loads another copy for a grid that is wider along x or y, and
// for a program's binary if the kernel requires a group size. With four threads,
//   POCL_MAX_PTHREAD_COUNT=4 clsolve-driver-second-copy wider|binary
// aborts. The CPU shape avoids both, as `deeper` and `binary-any-size` do.

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>

#include <iostream>
#include <thread>

int main(int argc, char** argv) try {
  const std::string way = argc == 2 ? argv[1] : "";
  if (way != "wider" && way != "deeper" && way != "binary" && way != "binary-any-size")
    throw std::invalid_argument("give one of: wider, deeper, binary, binary-any-size");
  const std::string size = way == "binary" ? "__attribute__((reqd_work_group_size(1, 1, 1)))" : "";
  const cl::Program program(
      "kernel " + size + " void spin(long n) { for (volatile long i = 0; i < n; ++i) {} }", true);
  cl::Kernel kernel(program, "spin");
  std::vector<cl::CommandQueue> queues;
  const auto launch = [&](cl_long rounds, const cl::NDRange& items) {
    kernel.setArg(0, rounds);
    queues.emplace_back(cl::Context::getDefault());
    queues.back().enqueueNDRangeKernel(kernel, cl::NullRange, items, {1, 1, 1});
    queues.back().flush();
  };

  launch(0, {1, 1, 1});
  queues.back().finish();
  for (int k = 0; k < 3; ++k) launch(4'000'000'000, {1, 1, 1});
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  if (way == "wider") launch(0, {2, 1, 1});
  if (way == "deeper") launch(0, {1, 1, 2});
  if (way.starts_with("binary")) program.getInfo<CL_PROGRAM_BINARIES>();
  for (const cl::CommandQueue& queue : queues) queue.finish();
  std::cout << way << ": right\n";
} catch (const std::exception& e) {
  std::cerr << e.what() << '\n';
  return 2;
}
