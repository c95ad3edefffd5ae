#include "cases/dense_checks.hpp"
#include "cases/sparse_checks.hpp"
#include "support/driver_calls.hpp"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/opencl.h>

namespace clsolve::test {
namespace {

/// The CPU shape's profile, if the device were a GPU with this much local memory.
std::optional<device_profile> cpu_shape_on_a_gpu(std::uint64_t local_memory) {
  cl_device_id id = shared_context().device().handle();
  const faulty_driver driver({.gpu_local_memory = local_memory});
  cl_ulong seen = 0;
  clGetDeviceInfo(id, CL_DEVICE_LOCAL_MEM_SIZE, sizeof seen, &seen, nullptr);
  if (seen == local_memory) return device(id).profile("cpu-256");
  skip("calls to the driver cannot be intercepted");
  return std::nullopt;
}

/// The most local memory that a kernel of the program takes, by the driver's own account.
cl_ulong local_bytes(const context& ctx, const program_source& source) {
  const char* text = source.text.c_str();
  cl_device_id id = ctx.device().handle();
  const std::shared_ptr<_cl_program> program(
      clCreateProgramWithSource(ctx.handle(), 1, &text, nullptr, nullptr), clReleaseProgram);
  BOOST_REQUIRE(clBuildProgram(program.get(), 1, &id, "", nullptr, nullptr) == CL_SUCCESS);
  std::array<cl_kernel, 16> kernels{};
  cl_uint count = 0;
  BOOST_REQUIRE(clCreateKernelsInProgram(program.get(), kernels.size(), kernels.data(), &count) ==
                CL_SUCCESS);
  cl_ulong most = 0;
  for (cl_kernel kernel : std::span(kernels.data(), count)) {
    cl_ulong bytes = 0;
    clGetKernelWorkGroupInfo(kernel, id, CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes, &bytes, nullptr);
    clReleaseKernel(kernel);
    most = std::max(most, bytes);
  }
  return most;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(local_memory, on_device)

BOOST_AUTO_TEST_CASE(the_cpu_shape_leaves_some_of_a_gpus_to_its_compiler) {
  constexpr cl_ulong whole = 32768;
  const std::optional<device_profile> profile = cpu_shape_on_a_gpu(whole);
  if (!profile) return;
  // These are the programs whose arrays grow with local memory.
  const std::array<std::string_view, 4> greedy{"gemm.float.column.column", "trsm.float.column",
                                               "ilu.float", "small_batch.float.up_to_16"};
  std::size_t built = 0;
  for (const program_source& source : generate_sources(*profile, element_type::float32)) {
    if (std::ranges::count(greedy, source.name) == 0) continue;
    const cl_ulong bytes = local_bytes(ctx, source);
    BOOST_TEST((bytes > whole / 4 && bytes <= whole - 256), source.name << " takes " << bytes);
    ++built;
  }
  BOOST_TEST(built == greedy.size());

  const context on = with_profile(*profile);
  check_random_lu<float>(on, random, 300, 300, placing::columns);
  check_ilu<float, std::int32_t>(on, random, random_rows<float>(random, 129, 129, 40, true),
                                 index_base::zero);
}

BOOST_AUTO_TEST_CASE(the_margin_rules_no_device_in_or_out) {
  const std::optional<device_profile> least = cpu_shape_on_a_gpu(16384);
  const std::optional<device_profile> too_little = cpu_shape_on_a_gpu(512);
  if (!least || !too_little) return;
  BOOST_TEST(with_profile(*least).profile().local_memory == 16384);
  check_throws([&] { with_profile(*too_little); }, "local_memory is 512");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
