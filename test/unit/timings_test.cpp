#include "support/driver_calls.hpp"
#include "support/setting.hpp"

#include <chrono>

namespace clsolve::test {
namespace {

kernel_timing timing_of(const std::vector<kernel_timing>& all, const std::string& name) {
  const auto found = std::ranges::find(all, name, &kernel_timing::name);
  BOOST_REQUIRE_MESSAGE(found != all.end(), "there is no timing of " << name);
  return *found;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(timings, on_device)

BOOST_AUTO_TEST_CASE(they_count_what_the_driver_was_asked_for) {
  const context timed = context::create(ctx.device(), {.profile = ctx.profile(), .timings = true});
  const csr_matrix<float> a(timed, problems::poisson3d<float>(30));
  const buffer<float> x(timed, random.vector<float>(a.rows()));
  buffer<float> y(timed, a.rows());
  multiply(timed, 1, a.view(), x, 0, y);
  timed.finish();
  timed.reset_timings();
  BOOST_TEST(timed.timings().empty());

  // There are more launches than events that are kept pending.
  const driver_calls before = calls_so_far();
  const auto start = std::chrono::steady_clock::now();
  for (int k = 0; k < 5000; ++k) multiply(timed, 1, a.view(), x, 0, y);
  (void)y.read();
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;

  const std::vector<kernel_timing> all = timed.timings();
  BOOST_TEST(all.size() == 2U);
  BOOST_TEST(all.front().name() == "spmv");
  BOOST_TEST(timing_of(all, "download").launches() == 1);
  const kernel_timing product = timing_of(all, "spmv");
  BOOST_TEST(product.launches() == 5000);
  BOOST_TEST((before.launches == 0 || product.groups() == calls_so_far().groups - before.groups));
  BOOST_TEST((product.seconds() > 0 && product.seconds() <= elapsed.count()));
  BOOST_TEST(timed.clone().timings().empty());
}

BOOST_AUTO_TEST_CASE(they_must_be_asked_for_on_a_queue_that_has_them) {
  check_throws([&] { (void)ctx.timings(); }, "did not ask for timings");
  check_throws([&] { context::wrap(ctx.queue(), {.timings = true}); }, "CL_QUEUE_PROFILING_ENABLE");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
