// A triangular solve on an application's own queue and buffer.

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>

#include <clsolve/clsolve.hpp>

#include <iostream>

int main() try {
  // An upper triangle, with the right-hand side as a fourth column.
  std::vector<float> data{2, 1, 1, 7, 0, 4, 1, 11, 0, 0, 2, 6};
  const cl::Context opencl(cl::Device(clsolve::find_device().handle(), true));
  const cl::CommandQueue queue(opencl);
  const cl::Buffer memory(queue, data.begin(), data.end(), false);

  const auto ctx = clsolve::context::wrap(queue());
  const auto both = clsolve::matrix_view<float>::wrap(memory(), 3, 4, clsolve::layout::row_major);
  clsolve::triangular_solve(ctx, both.block(0, 0, 3, 3).upper(), both.column(3));

  cl::copy(queue, memory, data.begin(), data.end());
  std::cout << "x = " << data[3] << ' ' << data[7] << ' ' << data[11] << '\n';
} catch (const std::exception& e) {
  std::cerr << e.what() << '\n';
  return 1;
}
