#include "support/driver_calls.hpp"
#include "support/gate.hpp"
#include "support/operand.hpp"
#include "support/scratch_folder.hpp"
#include "support/small_solve.hpp"

// After the library's headers, which must not get in the way of the caller's choice of version.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/opencl.h>

namespace clsolve::test {
namespace {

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
  BOOST_TEST(find_devices(best.platform()).at(0).handle() == best.handle());
  check_throws([] { find_device("abacus"); }, "0: " + best.name(), error_code::no_device);
  check_throws([] { find_device("99"); }, "matches '99'", error_code::no_device);
}

BOOST_AUTO_TEST_CASE(a_program_is_built_once_for_each_opencl_context) {
  const context first = context::create_default();
  BOOST_TEST(first.statistics().builds() == 0);
  BOOST_TEST(solves(first));
  BOOST_TEST(first.statistics().builds() == 1);
  BOOST_TEST(first.statistics().hits() == 0);
  BOOST_TEST(solves(first));
  BOOST_TEST(solves(first.clone()));
  BOOST_TEST(solves(context::wrap(first.queue())));
  BOOST_TEST(first.statistics().builds() == 1);
  BOOST_TEST(first.statistics().hits() == 3);

  const bool cpu = first.profile().shape == kernel_shape::cpu;
  const device_profile other = first.device().profile(cpu ? kernel_shape::gpu : kernel_shape::cpu);
  BOOST_TEST(solves(context::wrap(first.queue(), {other})));
  BOOST_TEST(first.statistics().builds() == 2);
  BOOST_TEST(context::create_default().statistics().builds() == 0);
}

BOOST_AUTO_TEST_CASE(the_context_for_a_queue_is_kept_until_it_is_released) {
  const queue_handle queue = new_queue(context::create_default(), 0);
  for (int call = 0; call < 3; ++call) BOOST_TEST(solves(context::for_queue(queue.get())));
  BOOST_TEST(context::for_queue(queue.get()).statistics().builds() == 1);
  BOOST_TEST(context::for_queue(queue.get()).statistics().hits() == 2);
  context::release_queues();
  BOOST_TEST(context::wrap(queue.get()).statistics().builds() == 0);
}

BOOST_AUTO_TEST_CASE(two_devices_of_one_opencl_context_are_used_in_turn) {
  const std::array<cl_device_partition_property, 5> singly{
      CL_DEVICE_PARTITION_BY_COUNTS, 1, 1, CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
  std::array<cl_device_id, 2> ids{};
  if (clCreateSubDevices(ctx.device().handle(), singly.data(), 2, ids.data(), nullptr) !=
      CL_SUCCESS)
    return skip("the device cannot be divided");
  {
    const scratch_folder disk;
    const std::shared_ptr<_cl_context> both(
        clCreateContext(nullptr, 2, ids.data(), nullptr, nullptr, nullptr), clReleaseContext);
    std::vector<context> halves;
    for (cl_device_id id : ids) {
      const queue_handle queue(clCreateCommandQueue(both.get(), id, 0, nullptr),
                               clReleaseCommandQueue);
      halves.push_back(context::wrap(queue.get(), {.cache_folder = disk.path}));
    }
    for (const context& half : halves)
      precompile<float>(half, {kernel_set::sort_rows}, {.must_save = true}).get();
    for (int turn = 0; turn < 4; ++turn) BOOST_TEST(solves(halves.at(turn % 2)));
    buffer<float> first(halves[0], {1, 2});
    buffer<float> second(halves[1], 2);
    copy(halves[1], first, second);
    BOOST_TEST(second.read() == (std::vector<float>{1, 2}));
  }
  for (cl_device_id id : ids) clReleaseDevice(id);
}

BOOST_AUTO_TEST_CASE(releasing_a_queue_leaves_the_others) {
  const context owner = context::create_default();
  const context released = context::for_queue(owner.queue());
  const context other = context::for_queue(ctx.queue());
  context::release_queue(owner.queue());
  BOOST_TEST(&context::for_queue(other.queue()).executor() == &other.executor());
  BOOST_TEST(&context::for_queue(owner.queue()).executor() != &released.executor());
  context::release_queue(other.queue());
  context::release_queue(other.queue());
  context::release_queues();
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

#ifdef __linux__
BOOST_AUTO_TEST_CASE(the_queue_of_an_awaited_event_is_flushed) {
  const context other = ctx.clone();
  gate held(other);
  const event pending = other.record();
  const extent before = calls_so_far().flushes;
  ctx.enqueue_wait(pending.handle());
  BOOST_TEST(calls_so_far().flushes == before + 1);
  held.open();
  ctx.finish();
}

BOOST_AUTO_TEST_CASE(llvmpipe_is_chosen_only_by_name) {
  const faulty_driver driver({.name = "llvmpipe (LLVM 15)"});
  BOOST_TEST(find_device("llvmpipe").name() == "llvmpipe (LLVM 15)");
  check_throws([] { find_device("cpu"); }, "no OpenCL device matches", error_code::no_device);
  if (std::getenv("CLSOLVE_DEVICE") == nullptr)
    check_throws([] { find_device(); }, "choose the device 'llvmpipe'", error_code::no_device);
}
#endif

// Nothing on the queue can run until the gate opens, so a call that waited would never return.
BOOST_AUTO_TEST_CASE(lu_and_its_solve_only_enqueue, *boost::unit_test::timeout(300)) {
  const extent n = 100;
  const table a = random_table<float>(random, n, n);
  const table b = random_table<float>(random, n, 1);
  const operand<float> on_a(ctx, a);
  const operand<float> on_b(ctx, b);
  buffer<std::int32_t> swaps(ctx, n);
  gate held(ctx);
  const pivot_status status = lu_factor(ctx, on_a.view(), swaps);
  lu_solve(ctx, on_a.view(), swaps, on_b.view());
  held.open();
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
  check_throws([&] { mine.read(nullptr, 0); }, "cannot read 0 values");
}

BOOST_AUTO_TEST_CASE(braces_hold_values_not_a_size) {
  BOOST_TEST(buffer<float>(ctx, {3}).read() == std::vector<float>{3});
}

BOOST_AUTO_TEST_CASE(without_double_precision_float_works_and_double_is_refused) {
  const faulty_driver driver({.lacks_double = true});
  const context single = context::wrap(ctx.queue());
  if (single.device().supports_double()) return skip("calls to the driver cannot be intercepted");
  BOOST_TEST(solves(single));
  buffer<double> x(single, 1);
  check_throws([&] { copy(single, buffer<double>(single, {0.1}), x); }, "no double precision",
               error_code::unsupported);
  check_throws([&] { solver<double>(single, problems::poisson3d<double>(2)); },
               "no double precision", error_code::unsupported);
  check_throws([&] { precompile<double>(single, {kernel_set::lu}).get(); }, "no double precision",
               error_code::unsupported);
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
