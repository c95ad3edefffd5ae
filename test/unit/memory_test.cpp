#include "support/driver_calls.hpp"
#include "support/scratch_folder.hpp"
#include "support/setting.hpp"
#include "support/small_solve.hpp"

#include "problems/residual.hpp"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/opencl.h>

#include <thread>

#ifdef __GLIBC__
#include <malloc.h>
#endif
#ifdef __linux__
#include <sys/resource.h>
#include <unistd.h>
#endif

namespace clsolve::test {
namespace {

/// What the process, the driver included, has allocated. A CPU device's buffers are among it.
extent heap_bytes() {
#ifdef __GLIBC__
  return static_cast<extent>(mallinfo2().uordblks + mallinfo2().hblkhd);
#else
  return 0;
#endif
}

/// The driver's threads may hold the last commands for a moment after they are done.
bool references_fall_to(cl_context handle, cl_uint wanted) {
  for (int tries = 0; tries < 500; ++tries) {
    cl_uint count = 0;
    clGetContextInfo(handle, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, nullptr);
    if (count == wanted) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return false;
}

/// Gives nothing if it reports that memory ran out.
using job = std::function<std::optional<std::vector<float>>()>;

/// Has memory run out at each allocation, then at each launch, of what `make` returns. That must
/// give the right result or say so, and the same objects must then give the right result.
void check_running_out(const std::function<job()>& make) {
  const std::vector<float> right = make()().value_or(std::vector<float>());
  BOOST_REQUIRE(!right.empty());
  const auto is_right = [&](const std::vector<float>& x) {
    return std::ranges::equal(x, right, [](float a, float b) { return std::abs(a - b) < 1e-3; });
  };
  for (const auto left : {&driver_faults::allocations_left, &driver_faults::launches_left}) {
    for (extent turn = 0; turn == 0 || faulty_driver::has_run_out(); ++turn) {
      const job run = make();
      try {
        driver_faults faults;
        faults.*left = turn;
        const faulty_driver driver(faults);
        if (const auto x = run()) BOOST_TEST(is_right(*x), "at call " << turn);
      } catch (const error& e) {
        BOOST_TEST((e.code() == error_code::out_of_memory), e.what());
        BOOST_TEST(std::string_view(e.what()).starts_with("out of memory"), e.what());
      }
      BOOST_TEST(is_right(run().value_or(std::vector<float>())), "after call " << turn);
    }
  }
}

#ifdef __linux__
/// While it lives, the process can map only that much more memory.
class address_space_limit {
 public:
  explicit address_space_limit(rlim_t megabytes) {
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    getrlimit(RLIMIT_AS, &usual_);
    const rlimit low{pages * getpagesize() + (megabytes << 20), usual_.rlim_max};
    BOOST_REQUIRE(setrlimit(RLIMIT_AS, &low) == 0);
  }
  address_space_limit(const address_space_limit&) = delete;
  address_space_limit& operator=(const address_space_limit&) = delete;
  ~address_space_limit() { setrlimit(RLIMIT_AS, &usual_); }

 private:
  rlimit usual_{};
};
#endif

std::vector<float> factor_and_solve(const context& ctx, extent n) {
  std::vector<float> values = random_source(1).vector<float>(n * n);
  for (extent i = 0; i < n; ++i) values[i * (n + 1)] += static_cast<float>(n);
  buffer<float> a(ctx, values);
  buffer<float> x(ctx, std::vector(n, static_cast<float>(n)));
  buffer<std::int32_t> swaps(ctx, n);
  lu_factor(ctx, a.matrix(n, n, layout::row_major), swaps).require_ok();
  lu_solve(ctx, a.matrix(n, n, layout::row_major), swaps, x);
  return x.read();
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(memory, on_device)

BOOST_AUTO_TEST_CASE(a_context_still_works_after_too_large_an_allocation) {
  check_throws([&] { buffer<float>(ctx, extent{1} << 50); }, "the largest buffer on",
               error_code::out_of_memory);
  BOOST_TEST(solves(ctx));
}

#ifdef __linux__
BOOST_AUTO_TEST_CASE(a_cpu_device_really_runs_out) {
  if (ctx.device().kind() != device_kind::cpu) return skip("it needs a CPU device");
  const buffer<float> one(ctx, {1});
  std::vector<buffer<float>> held;
  const auto take = [&](extent size) {
    copy(ctx, one, held.emplace_back(ctx, size).view().segment(0, 1));
    ctx.finish();
  };
  take(1);
  check_throws(
      [&] {
        const address_space_limit limit(300);
        for (int k = 0; k < 9; ++k) take(extent{32} << 20);
      },
      "allocating", error_code::out_of_memory);
  held.clear();
  BOOST_TEST(solves(ctx));
}

BOOST_AUTO_TEST_CASE(a_dissection_is_not_begun_without_room) {
  const auto cube = problems::poisson3d<float>(24);
  if (direct_analysis<float>(ctx, cube).ordering() != ordering::nested_dissection)
    return skip("the library has no nested dissection");
  const address_space_limit limit(100);
  BOOST_TEST((direct_analysis<float>(ctx, cube).ordering() == ordering::minimum_degree));
  check_throws(
      [&] { direct_analysis<float>(ctx, cube, {.ordering = ordering::nested_dissection}); },
      "nested dissection", error_code::out_of_memory);
}

BOOST_AUTO_TEST_CASE(an_ordering_that_runs_out_says_so) {
  std::vector<triplet<float>> diagonal(4000000);
  for (std::int32_t i = 0; i < std::ssize(diagonal); ++i) diagonal[i] = {i, i < 2 ? 0 : i, 1};
  const auto a = host_matrix<float>::sparse(4000000, 4000000, diagonal);
  // Which limit leaves room for all but the ordering's own workspace depends on the allocator.
  std::string message;
  for (rlim_t megabytes = 0; megabytes < 2000 && message.empty(); megabytes += 30) {
    try {
      const address_space_limit limit(megabytes);
      (void)minimum_degree(a);
      break;
    } catch (const error& e) {
      message = e.what();
    } catch (const std::bad_alloc&) {
      continue;
    }
  }
  BOOST_TEST(message == "the host ran out of memory in the minimum degree ordering");
}
#endif

BOOST_AUTO_TEST_CASE(dense_lu_survives_running_out) {
  check_running_out([&] { return [own = ctx.clone()] { return factor_and_solve(own, 70); }; });
}

BOOST_AUTO_TEST_CASE(sparse_factors_survive_running_out) {
  const csr_matrix<float> a(ctx, problems::convection3d<float>(3));
  check_running_out([&] {
    const context own = ctx.clone();
    return [&a, own, m = ilu<float>(own, a.view())] {
      buffer<float> x(own, std::vector<float>(27, 1));
      m.transposed().apply(x);
      return x.read();
    };
  });
}

BOOST_AUTO_TEST_CASE(a_solver_survives_running_out) {
  for (const solver_options& options : {solver_options{}, solver_options{solver_method::direct}}) {
    check_running_out([&] {
      return [s = solver<float>(ctx.clone(), problems::convection3d<float>(2), options)]() mutable {
        std::vector<float> x;
        const solver_report report = s.solve(std::vector<float>(8, 1), x);
        BOOST_TEST((report.ok() || report.outcome() == solve_outcome::memory_limit),
                   report.message());
        return report.ok() ? std::optional(x) : std::nullopt;
      };
    });
  }
}

#ifdef __linux__
BOOST_AUTO_TEST_CASE(a_solver_tries_once_more_when_the_device_is_out_of_resources) {
  const auto a = problems::convection3d<float>(3);
  const std::vector<float> b(27, 1);
  std::vector<float> x;
  // The launches that come before the first attempt have no leaner method to give way to.
  const auto launches_before_attempt = [&] {
    solver<float> s(ctx.clone(), a);
    const extent start = calls_so_far().launches;
    (void)s.solve(b, x, {.progress = [](const solve_progress& /*now*/) { return false; }});
    return calls_so_far().launches - start;
  }();
  for (const bool recovers : {true, false}) {
    solver<float> s(ctx.clone(), a);
    const faulty_driver driver({.launches_left = launches_before_attempt,
                                .recovers = recovers,
                                .runs_out_of_resources = true});
    if (recovers) {
      const solver_report report = s.solve(b, x);
      BOOST_TEST((report.converged() && report.attempts().size() == 2));
    } else {
      check_throws([&] { (void)s.solve(b, x); }, "the device has hung", error_code::opencl_failure);
    }
  }
}
#endif

BOOST_AUTO_TEST_CASE(a_refresh_takes_effect_only_if_it_returns) {
  const auto a = problems::seven_point<float>(3, -1, -1);
  const auto other = problems::seven_point<float>(3, -0.5F, -0.25F);
  const std::vector<float> b(27, 1);
  extent failures = 0;
  for (const auto left : {&driver_faults::allocations_left, &driver_faults::launches_left}) {
    for (extent turn = 0; turn == 0 || faulty_driver::has_run_out(); ++turn) {
      solver<float> s(ctx.clone(), a);
      std::vector<float> x;
      BOOST_TEST(s.solve(b, x).converged());
      const host_matrix<float>* installed = &a;
      try {
        driver_faults faults;
        faults.*left = turn;
        const faulty_driver driver(faults);
        s.refresh(other);
        installed = &other;
        failures += s.solve(b, x).ok() ? 0 : 1;
      } catch (const error&) {
        ++failures;
      }
      BOOST_TEST(s.solve(b, x).converged());
      BOOST_TEST(problems::accuracy_of(*installed, x, b).relative_residual < 1e-5);
    }
  }
  BOOST_TEST(failures > 0);
}

BOOST_AUTO_TEST_CASE(workspace_is_released_on_request_or_to_make_room) {
  const context own = ctx.clone();
  const std::vector<float> x = factor_and_solve(own, 70);
  BOOST_TEST(own.workspace_bytes() > 0);
  own.release_workspace();
  BOOST_TEST(own.workspace_bytes() == 0);
  BOOST_TEST(factor_and_solve(own, 70) == x);

  const faulty_driver driver({.allocations_left = 0, .recovers = true});
  BOOST_TEST(buffer<float>(own, {1, 2}).read().size() == 2);
  BOOST_TEST((own.workspace_bytes() == 0) == faulty_driver::has_run_out());
}

BOOST_AUTO_TEST_CASE(workspace_may_be_released_in_the_middle_of_a_solve) {
  const context own = ctx.clone();
  const csr_matrix<float> a(own, problems::poisson3d<float>(4));
  const buffer<float> b(own, random.vector<float>(64));
  buffer<float> x(own, 64);
  const auto release = [&](const solve_progress& /*now*/) {
    own.release_workspace();
    return true;
  };
  BOOST_TEST(
      cg(own, a.view(), jacobi<float>(own, a.view()), b, x, {.progress = release}).converged());
}

BOOST_AUTO_TEST_CASE(it_stays_flat_over_ten_thousand_solves) {
  const auto a = problems::convection3d<float>(2);
  solver<float> s(ctx, a);
  const std::vector<float> b(8, 1);
  std::vector<float> x;
  extent converged = 0;
  extent settled = 0;
  for (int k = 0; k < 10000; ++k) {
    if (k == 100) settled = heap_bytes();
    if (k % 10 == 0) s.refresh(a);
    if (k % 100 == 0) s = solver<float>(ctx, a);
    if (s.solve(b, x).converged()) ++converged;
  }
  BOOST_TEST(converged == 10000);
  // The smallest allocation, leaked once in each solve, would be twice this.
  BOOST_TEST(heap_bytes() - settled < 160000);
}

BOOST_AUTO_TEST_CASE(it_stays_flat_over_two_hundred_contexts) {
  const scratch_folder disk;
  extent settled = 0;
  for (int k = 0; k < 200; ++k) {
    if (k == 20) settled = heap_bytes();
    std::optional own = context::create(ctx.device(), {.cache_folder = disk.path});
    BOOST_TEST(solves(*own));
    // A new context often has the address of the last, but must not get its programs.
    BOOST_TEST(own->statistics().builds() + own->statistics().loads() == 1);
    const std::shared_ptr<_cl_context> handle(own->handle(), clReleaseContext);
    clRetainContext(handle.get());
    own.reset();
    BOOST_REQUIRE(references_fall_to(handle.get(), 1));
  }
  // One program's source, leaked by each, would be several times this.
  BOOST_TEST(heap_bytes() - settled < 500000);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
