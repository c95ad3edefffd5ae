#include "support/scratch_folder.hpp"
#include "support/setting.hpp"
#include "support/small_solve.hpp"

#include <atomic>
#include <latch>
#include <thread>

namespace clsolve::test {
namespace {

/// How many of eight threads, which start together, return true.
extent right_of_eight(const std::function<bool()>& work) {
  std::atomic<extent> right = 0;
  std::latch start(8);
  std::array<std::jthread, 8> threads;
  for (std::jthread& thread : threads)
    thread = std::jthread([&] {
      start.arrive_and_wait();
      if (work()) ++right;
    });
  threads = {};
  return right;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(threads)

BOOST_AUTO_TEST_CASE(each_may_make_a_context_of_its_own_on_one_cache) {
  const scratch_folder disk;
  BOOST_TEST(right_of_eight([&] {
               const context own = context::create_default({.cache_folder = disk.path});
               precompile<float>(own, {kernel_set::sort_rows}, {.must_save = true}).get();
               return solves(own);
             }) == 8);
}

BOOST_AUTO_TEST_CASE(the_same_first_call_makes_one_build) {
  const context first = context::create_default();
  BOOST_TEST(right_of_eight([&] { return solves(first.clone()); }) == 8);
  BOOST_TEST(first.statistics().builds() == 1);
}

BOOST_AUTO_TEST_CASE(each_may_ask_for_the_context_of_its_own_queue) {
  const context first = context::create_default();
  BOOST_TEST(right_of_eight([&] { return solves(context::for_queue(first.clone().queue())); }) ==
             8);
  BOOST_TEST(first.statistics().builds() == 1);
  context::release_queues();
}

BOOST_AUTO_TEST_CASE(solvers_give_the_same_bits_while_kernels_are_precompiled) {
  const context first = context::create_default();
  const auto solve = [&] {
    std::vector<float> x;
    solver<float> s(first.clone(), problems::poisson3d<float>(6));
    return s.solve(std::vector<float>(216, 1), x).converged() ? x : std::vector<float>();
  };
  std::future<void> ready = precompile<float>(first, {kernel_set::sparse_factors, kernel_set::cg});
  const std::vector<float> alone = solve();
  BOOST_TEST(alone.size() == 216);
  BOOST_TEST(right_of_eight([&] { return solve() == alone; }) == 8);
  ready.get();
}

BOOST_AUTO_TEST_CASE(a_solve_is_cancelled_from_another_thread) {
  std::atomic<bool> running = false;
  std::atomic<bool> cancelled = false;
  const auto progress = [&](const solve_progress& /*now*/) {
    running = true;
    running.notify_one();
    cancelled.wait(false);
    return !cancelled;
  };
  auto outcome = std::async(std::launch::async, [&, own = shared_context().clone()] {
    std::vector<float> x;
    return solver<float>(own, problems::poisson3d<float>(6))
        .solve(std::vector<float>(216, 1), x, {.progress = progress})
        .outcome();
  });
  running.wait(false);
  cancelled = true;
  cancelled.notify_one();
  BOOST_TEST((outcome.get() == solve_outcome::cancelled));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
