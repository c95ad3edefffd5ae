// The library uses opencl.hpp too, for another version. Neither copy may replace the other's
// inline functions.

#define CL_HPP_TARGET_OPENCL_VERSION 300
#define CL_HPP_MINIMUM_OPENCL_VERSION 200
#include <CL/opencl.hpp>

#include <clsolve/clsolve.hpp>

#include <iostream>

int main() {
  std::vector<float> data{2, 0, 1, 4, 4, 8};
  const cl::Context opencl(cl::Device(clsolve::find_device().handle(), true));
  const cl::CommandQueue queue(opencl);
  const cl::Buffer memory(queue, data.begin(), data.end(), false);

  const auto both =
      clsolve::matrix_view<float>::wrap(memory(), 2, 3, clsolve::layout::column_major);
  clsolve::triangular_solve(clsolve::context::wrap(queue()), both.block(0, 0, 2, 2).upper(),
                            both.column(2));
  cl::copy(queue, memory, data.begin(), data.end());
  std::cout << "x = " << data[4] << ' ' << data[5] << '\n';

  cl_int status = CL_SUCCESS;
  const cl::Buffer empty(opencl, CL_MEM_READ_WRITE, 0, nullptr, &status);
  return status == CL_INVALID_BUFFER_SIZE ? 0 : 1;
}
