// A frequency sweep of a chain of masses: thousands of small systems in the caller's own queue.
// docs/tutorials/batches.md walks through it.

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>

#include <clsolve/clsolve.hpp>

#include <iostream>

#include "picture.hpp"

namespace {

using complex = std::complex<double>;

constexpr std::int64_t n = 8;  // Masses in the chain.
constexpr int count = 4096;    // Frequencies, `step` apart from 0 on.
constexpr double step = 2.2 / count;
constexpr double damping = 0.01;

// Each work-item has one frequency. A double2 is laid out as a std::complex<double> is.
constexpr const char* kernels = R"(
  #pragma OPENCL EXTENSION cl_khr_fp64 : enable

  kernel void build(global double2* a, global double2* x, int n, double step, double damping) {
    const int k = get_global_id(0);
    const double omega = k * step;
    const double2 spring = (double2)(1, omega * damping);
    for (int i = 0; i < n; ++i) {
      global double2* row = a + (k * n + i) * n;
      for (int j = 0; j < n; ++j) row[j] = abs(i - j) == 1 ? -spring : (double2)(0);
      row[i] = (i == 0 || i == n - 1 ? spring : 2.0 * spring) - (double2)(omega * omega, 0);
      x[k * n + i] = (double2)(i == 0 ? 1 : 0, 0);
    }
  }

  kernel void measure(global const double2* x, global double* response, int n, double step) {
    const int k = get_global_id(0);
    const double omega = k * step;
    response[k] = omega * omega * length(x[k * n + n - 1]);
  }
)";

// The same response with no linear solve, as a sum over the chain's modes of vibration.
double sum_of_modes(double omega) {
  complex x = 0;
  for (int mode = 0; mode < n; ++mode) {
    const double angle = mode * tutorial::pi / (2 * n);
    const double weight = (mode == 0 ? 1.0 : 2.0) / n;
    const double ends = std::cos(angle) * std::cos((2 * n - 1) * angle);
    const double natural = 2 * std::sin(angle);
    x += weight * ends / (complex(1, omega * damping) * natural * natural - omega * omega);
  }
  return omega * omega * std::abs(x);
}

void draw(const std::vector<double>& response) {
  const auto decibels = [](double value) { return 20 * std::log10(value); };
  std::vector<tutorial::point> solved;
  std::vector<tutorial::point> summed;
  for (std::size_t k = 1; k < response.size(); ++k) {
    const double omega = static_cast<double>(k) * step;
    solved.push_back({omega, decibels(response[k])});
    if (k % 64 == 0) summed.push_back({omega, decibels(sum_of_modes(omega))});
  }
  tutorial::picture picture("The last mass's response to a force on the first",
                            {"angular frequency", 0, count * step, 0.5},
                            {"acceleration over force (dB)", -60, 40, 20});
  picture.line(solved, "#2166ac");
  picture.legend("— batched LU", "#2166ac");
  picture.dots(summed, "#b2182b");
  picture.legend("• sum of modes", "#b2182b");
  picture.save("batches.svg");
}

}  // namespace

int main() try {
  const cl::Context opencl(cl::Device(clsolve::find_device().handle(), true));
  cl::CommandQueue queue(opencl);
  const cl::Program program(opencl, kernels, true);
  cl::KernelFunctor<cl::Buffer, cl::Buffer, int, double, double> build(program, "build");
  cl::KernelFunctor<cl::Buffer, cl::Buffer, int, double> measure(program, "measure");
  const cl::Buffer a(opencl, CL_MEM_READ_WRITE, sizeof(complex) * count * n * n);
  const cl::Buffer x(opencl, CL_MEM_READ_WRITE, sizeof(complex) * count * n);
  const cl::Buffer measured(opencl, CL_MEM_WRITE_ONLY, sizeof(double) * count);

  const auto ctx = clsolve::context::wrap(queue());
  using view = clsolve::matrix_view<complex>;
  const auto as = view::wrap(a(), n, n, clsolve::layout::row_major).batched(count, n * n);
  const auto xs = view::wrap(x(), n, 1, clsolve::layout::row_major).batched(count, n);
  clsolve::buffer<std::int32_t> swaps(ctx, count * n);

  const cl::EnqueueArgs each_frequency(queue, cl::NDRange(count));
  build(each_frequency, a, x, n, step, damping);
  const auto status = clsolve::lu_factor(ctx, as, swaps);
  clsolve::lu_solve(ctx, as, swaps, xs);
  measure(each_frequency, x, measured, n, step);
  std::vector<double> response(count);
  cl::copy(queue, measured, response.begin(), response.end());

  if (!status.ok()) std::cout << status.message() << '\n';
  int agreeing = 0;
  for (int k = 0; k < count; ++k) {
    if (status.fault(k) != clsolve::pivot_fault::none) continue;
    const double ratio = response[static_cast<std::size_t>(k)] / sum_of_modes(k * step);
    if (std::abs(ratio - 1) < 1e-6) ++agreeing;
  }
  std::cout << agreeing << " of " << count << " responses match the sum of modes to six digits\n";
  if (status.first_failure() != 0 || agreeing != count - 1)
    throw std::runtime_error("only the system at frequency 0 should fail");
  draw(response);
} catch (const std::exception& e) {
  std::cerr << e.what() << '\n';
  return 1;
}
