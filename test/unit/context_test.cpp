#include "support/operand.hpp"

// After the library's headers, which must not get in the way of the caller's choice of version.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/opencl.h>

#include <thread>

namespace clsolve::test {
namespace {

/// Solves diag(2, 4) x = (6, 8), which is one launch.
bool solves(const context& ctx) {
  const buffer<float> a(ctx, {2, 0, 0, 4});
  buffer<float> x(ctx, {6, 8});
  triangular_solve(ctx, a.matrix(2, 2, layout::column_major).lower(), x);
  const std::vector<float> result = x.read();
  return std::abs(result[0] - 3) < 1e-6 && std::abs(result[1] - 2) < 1e-6;
}

using queue_handle = std::unique_ptr<_cl_command_queue, decltype(&clReleaseCommandQueue)>;
using memory_handle = std::unique_ptr<_cl_mem, decltype(&clReleaseMemObject)>;

queue_handle new_queue(const context& ctx, cl_command_queue_properties properties) {
  return {clCreateCommandQueue(ctx.handle(), ctx.device().handle(), properties, nullptr),
          clReleaseCommandQueue};
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(contexts, on_device)

BOOST_AUTO_TEST_CASE(devices_are_chosen_by_position_kind_or_name) {
  const device best = list_devices().at(0);
  BOOST_TEST(find_device("0").handle() == best.handle());
  BOOST_TEST(find_device(best.name()).handle() == best.handle());
  BOOST_TEST(find_device(best.kind() == device_kind::gpu ? "GPU" : "CPU").handle() ==
             best.handle());
  check_throws([] { find_device("abacus"); }, "0: " + best.name(), error_code::no_device);
  check_throws([] { find_device("99"); }, "matches '99'", error_code::no_device);
}

BOOST_AUTO_TEST_CASE(a_program_is_built_once_for_each_opencl_context) {
  const context first = context::create_default();
  BOOST_TEST(first.statistics().builds == 0);
  BOOST_TEST(solves(first));
  BOOST_TEST(first.statistics().builds == 1);
  BOOST_TEST(first.statistics().hits == 0);
  BOOST_TEST(solves(first));
  BOOST_TEST(solves(first.clone()));
  BOOST_TEST(solves(context::wrap(first.queue())));
  BOOST_TEST(first.statistics().builds == 1);
  BOOST_TEST(first.statistics().hits == 3);

  const bool cpu = first.profile().shape == kernel_shape::cpu;
  const device_profile other = first.device().profile(cpu ? kernel_shape::gpu : kernel_shape::cpu);
  BOOST_TEST(solves(context::wrap(first.queue(), {other})));
  BOOST_TEST(first.statistics().builds == 2);
  BOOST_TEST(context::create_default().statistics().builds == 0);
}

BOOST_AUTO_TEST_CASE(threads_that_make_the_same_first_call_share_one_build) {
  const context first = context::create_default();
  std::array<bool, 8> right{};
  {
    std::vector<std::jthread> threads;
    threads.reserve(right.size());
    for (bool& result : right)
      threads.emplace_back([&result, own = first.clone()] { result = solves(own); });
  }
  BOOST_TEST(std::ranges::count(right, true) == 8);
  BOOST_TEST(first.statistics().builds == 1);
}

BOOST_AUTO_TEST_CASE(the_callers_queue_may_be_out_of_order) {
  const queue_handle queue = new_queue(ctx, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  BOOST_WARN_MESSAGE(queue, "skipped: the device has no out-of-order queues");
  if (!queue) return;
  const context wrapped = context::wrap(queue.get(), {small_blocks(ctx.profile())});
  for (const extent n : {17, 33, 129}) {
    const table a = random_triangles<float>(random, n);
    const table b = random_table<float>(random, n, 40);
    const operand<float> on_a(wrapped, a);
    const operand<float> on_b(wrapped, b);
    triangular_solve(wrapped, on_a.view().lower(), on_b.view());
    BOOST_TEST(product_error(a.triangle(false, false), on_b.read(), b) <= rounding_bound<float>(n));
  }
}

BOOST_AUTO_TEST_CASE(events_join_queues) {
  const context other = ctx.clone();
  for (const extent n : {0, 300}) {
    const table a = random_triangles<float>(random, n);
    const table b = random_table<float>(random, n, 1);
    const operand<float> on_a(other, a);
    const operand<float> on_b(other, b);
    triangular_solve(ctx, on_a.view().lower(), on_b.view());
    const event done = ctx.record();
    other.enqueue_wait(done.handle());
    BOOST_TEST(product_error(a.triangle(false, false), on_b.read(), b) <= rounding_bound<float>(n));
    done.wait();
  }
}

// Nothing on the queue can run until the gate opens, so a call that waited would never return.
BOOST_AUTO_TEST_CASE(lu_and_its_solve_only_enqueue, *boost::unit_test::timeout(300)) {
  const extent n = 100;
  const table a = random_table<float>(random, n, n);
  const table b = random_table<float>(random, n, 1);
  const operand<float> on_a(ctx, a);
  const operand<float> on_b(ctx, b);
  buffer<std::int32_t> swaps(ctx, n);
  cl_event gate = clCreateUserEvent(ctx.handle(), nullptr);
  ctx.enqueue_wait(gate);
  const pivot_status status = lu_factor(ctx, on_a.view(), swaps);
  lu_solve(ctx, on_a.view(), swaps, on_b.view());
  clSetUserEventStatus(gate, CL_COMPLETE);
  clReleaseEvent(gate);
  BOOST_TEST(status.ok());
  BOOST_TEST(scaled_residual(a, on_b.read(), b) <= 4 * epsilon<float>);
}

BOOST_AUTO_TEST_CASE(buffers_are_checked_against_the_context_and_their_flags) {
  buffer<float> mine(ctx, 2);
  buffer<float> foreign(context::create_default(), 2);
  check_throws([&] { copy(ctx, foreign.view(), mine); }, "another OpenCL context");
  const memory_handle read_only(clCreateBuffer(ctx.handle(), CL_MEM_READ_ONLY, 8, nullptr, nullptr),
                                clReleaseMemObject);
  check_throws([&] { copy(ctx, mine.view(), vector_view<float>::wrap(read_only.get(), 2)); },
               "read-only");
  check_throws([&] { copy(ctx, vector_view<float>::wrap(nullptr, 2), mine); }, "has no buffer");
  check_throws([&] { mine.write({1, 2, 3}); }, "cannot write 3 values");
}

BOOST_AUTO_TEST_CASE(braces_hold_values_not_a_size) {
  BOOST_TEST(buffer<float>(ctx, {3}).read() == std::vector<float>{3});
}

BOOST_AUTO_TEST_CASE(a_context_still_works_after_too_large_an_allocation) {
  check_throws([&] { buffer<float>(ctx, extent{1} << 50); }, "cannot allocate",
               error_code::out_of_memory);
  BOOST_TEST(solves(ctx));
}

BOOST_AUTO_TEST_CASE(double_works_or_is_refused_clearly) {
  const buffer<double> from(ctx, std::vector<double>{0.1});
  buffer<double> to(ctx, 1);
  if (!ctx.device().supports_double())
    return check_throws([&] { copy(ctx, from.view(), to); }, "no double precision",
                        error_code::unsupported);
  copy(ctx, from.view(), to);
  BOOST_TEST(to.read()[0] == 0.1);
}

BOOST_AUTO_TEST_CASE(a_bad_profile_is_refused) {
  device_profile profile = ctx.profile();
  profile.group_size = 48;
  check_throws([&] { with_profile(profile); }, "group_size is 48; it must be a power of two");
  profile = ctx.profile();
  profile.local_memory = 1 << 30;
  check_throws([&] { with_profile(profile); }, "more than the device has");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
