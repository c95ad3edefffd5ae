#include "support/factor_checks.hpp"

#ifdef CLSOLVE_WITH_CLBLAST
#define CL_TARGET_OPENCL_VERSION 120
#include <clblast.h>
#endif

namespace clsolve::test {
namespace {

context with_backend(update_backend backend, int crossover = 0) {
  device_profile profile = shared_context().profile();
  profile.diagonal_block = 32;
  profile.panel_width = 16;
  profile.clblast_crossover = crossover;
  return context::wrap(shared_context().queue(), {profile, backend});
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(backends, on_device)

#ifdef CLSOLVE_WITH_CLBLAST

namespace {

/// Solves, checks, and returns how many of the library's own kernels were launched.
template <class T>
extent solve(const context& ctx, random_source& random, bool upper, operation op, placing a_placing,
             placing b_placing) {
  const extent n = 100;
  const table a = random_triangles<T>(random, n);
  const table b = random_table<T>(random, n, 45);
  const operand<T> on_a(ctx, a, a_placing);
  const operand<T> on_b(ctx, b, b_placing);
  const cache_statistics before = ctx.statistics();
  triangular_solve(ctx, operated(op, triangle_of(on_a.view(), upper, false)), on_b.view());
  BOOST_TEST(product_error(a.triangle(upper, false).apply(op), on_b.read(), b) <=
             rounding_bound<T>(n));
  return ctx.statistics().hits() + ctx.statistics().builds() - before.hits() - before.builds();
}

/// Sets the size from which CLBlast copies its operands and uses its large kernel.
template <class T>
void set_large_size(const context& ctx, std::size_t size) {
  using clblast::Precision;
  const Precision precision = std::array{Precision::kSingle, Precision::kDouble,
                                         Precision::kComplexSingle, Precision::kComplexDouble}
                                  .at(type_number<T>);
  BOOST_REQUIRE(clblast::OverrideParameters(ctx.device().handle(), "GemmRoutine", precision,
                                            {{"XGEMM_MIN_INDIRECT_SIZE", size}}) ==
                clblast::StatusCode::kSuccess);
}

template <class T>
void check_factorizations(const context& ctx, random_source& random) {
  const table a = random_definite<T>(random, 200);
  const operand<T> for_cholesky(ctx, a);
  cholesky_factor(ctx, for_cholesky.view().lower()).require_ok();
  check_cholesky<T>(a, for_cholesky.read(), false);
  BOOST_TEST((for_cholesky.read().triangle(true, true) == a.triangle(true, true)));

  const table general = random_table<T>(random, 90, 70);
  const operand<T> for_lu(ctx, general);
  buffer<std::int32_t> swaps(ctx, 70);
  lu_factor(ctx, for_lu.view(), swaps).require_ok();
  check_lu<T>(general, for_lu.read(), swaps.read());
}

}  // namespace

BOOST_AUTO_TEST_CASE_TEMPLATE(clblast_gives_right_results_on_both_its_routes, T, scalars) {
  if (!device_has<T>()) return;
  extent direct_workspace = 0;
  for (const std::size_t large_size : {4096, 1}) {
    const context forced = with_backend(update_backend::clblast);
    set_large_size<T>(forced, large_size);
    const auto plain = [&](const context& on, bool upper) {
      return solve<T>(on, random, upper, operation::plain, placing::columns, placing::columns);
    };
    for (const bool upper : {false, true})
      BOOST_TEST(plain(forced, upper) < plain(with_backend(update_backend::builtin), upper));
    // The large route shows in the temporary buffer that it borrows.
    BOOST_TEST(forced.workspace_bytes() >
               std::exchange(direct_workspace, forced.workspace_bytes()));
    check_factorizations<T>(forced, random);
  }
}

BOOST_AUTO_TEST_CASE(what_clblast_cannot_express_is_still_right) {
  using T = std::complex<float>;
  const context forced = with_backend(update_backend::clblast);
  set_large_size<T>(forced, 4096);
  for (extent k = 0; k < 16; ++k)
    solve<T>(forced, random, k % 3 == 0, operation::adjoint, nth_placing(k), nth_placing(k / 4));
}

BOOST_AUTO_TEST_CASE(the_crossover_decides_unless_an_option_does) {
  const auto launches = [&](update_backend backend, int crossover) {
    return solve<float>(with_backend(backend, crossover), random, false, operation::plain,
                        placing::columns, placing::columns);
  };
  const extent own = launches(update_backend::builtin, 1);
  BOOST_TEST(launches(update_backend::automatic, 0) == own);
  BOOST_TEST(launches(update_backend::automatic, 37) == own);
  BOOST_TEST(launches(update_backend::automatic, 36) < own);
  BOOST_TEST(launches(update_backend::clblast, 0) < launches(update_backend::automatic, 36));
}

#else

BOOST_AUTO_TEST_CASE(forcing_clblast_is_refused_in_a_build_without_it) {
  check_throws([] { with_backend(update_backend::clblast); }, "no CLBlast",
               error_code::unsupported);
}

#endif

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
