#include "support/host_factors.hpp"
#include "support/meshes.hpp"
#include "support/small_systems.hpp"

#include <clsolve/matrix_market.hpp>

// With no options, x and the estimate of its error against an independent solution.

namespace clsolve::test {
namespace {

/// Counts the estimates that are ten times too small, and those that are far too large.
struct estimate_tally {
  void note(const solver_report& report, double error) {
    const double estimate = report.forward_error().value_or(0);
    ++count;
    too_small += 10 * estimate < error && error > 1e-15 ? 1 : 0;
    too_large += estimate > 1e4 * std::max(error, 1e-12) ? 1 : 0;
  }

  int count = 0;
  int too_small = 0;
  int too_large = 0;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(differential, on_device)

BOOST_AUTO_TEST_CASE(thousands_of_small_systems) {
  if (!device_has<double>()) return;
  estimate_tally estimates;
  for (int k = 0; k < 3500; ++k) {
    BOOST_TEST_INFO_SCOPE("system " << k);
    const small_system s = small_system_number(random, k, 40);
    std::optional<solver<double>> made;
    try {
      made.emplace(ctx, s.known.matrix());
    } catch (const error& e) {
      BOOST_TEST((e.code() == error_code::numerical_failure && std::isinf(s.condition)), e.what());
      continue;
    }
    std::vector<double> x;
    const solver_report report = made->solve(s.known.b, x);
    check_answer(s, report, x, 1e10, epsilon<double>);
    if (report.ok() && s.condition < 1e14) estimates.note(report, relative_error(x, s.known.x));
  }
  BOOST_TEST(estimates.count > 2000);
  BOOST_TEST(estimates.too_small <= estimates.count / 200);
  BOOST_TEST(estimates.too_large <= estimates.count / 10);
}

BOOST_AUTO_TEST_CASE(an_iteration_knows_the_error_that_its_residual_hides) {
  if (!device_has<double>()) return;
  // The island hangs on links so weak that its level hardly shows in the residual.
  const auto island = [](extent x, extent y, bool along_x) {
    if (along_x) return x == 20 ? 1e-11 : 1.0;
    return 1 + static_cast<double>(y % 2) * 3000;
  };
  const auto s = with_random_solution(random, diffusion(40, 1, island).matrix<double>());
  std::vector<double> x;
  const solver_report report = solver<double>(ctx, s.matrix(), {.fill = 0}).solve(s.b, x);
  BOOST_TEST((!report.ok() || s.error_of(x) < 1e-2), report.message());
  BOOST_TEST(solver<double>(ctx, s.matrix(), {.fill = 0})
                 .solve(s.b, x, {.componentwise = false})
                 .converged());
  BOOST_TEST(s.error_of(x) > 0.1);
  BOOST_TEST(
      !solver<double>(ctx, s.matrix(), {.estimate_error = false}).solve(s.b, x).forward_error());
}

BOOST_AUTO_TEST_CASE(an_estimate_does_not_live_on_an_earlier_b_or_earlier_values) {
  if (!device_has<double>()) return;
  // A small block beside a large one, with only its mass to hold it.
  const auto with_mass = [&](double mass) {
    known_system<double> s = with_random_solution(random, plate(40, 0.5));
    // With these few bits, b is exact.
    known_system<double> block = with_random_solution(random, plate(3, mass, true));
    for (double& value : block.x) value = std::round(4 * value) / 4;
    block.b = times(block.matrix(), block.x);
    s.append(block, 0);
    return s;
  };
  const known_system<double> s = with_mass(0x1p-40);
  std::vector<double> elsewhere = s.b;
  std::fill(elsewhere.begin() + 1600, elsewhere.end(), 0);
  for (const solver_options& options :
       {solver_options{}, {.preconditioner = preconditioner_kind::jacobi}, {.fill = 0}}) {
    std::vector<double> x;
    const auto check_estimate = [&](solver<double>& made) {
      const solver_report report = made.solve(s.b, x);
      BOOST_TEST(report.ok(), report.message());
      BOOST_TEST(10 * report.forward_error().value_or(0) + 1e-14 > s.error_of(x));
    };
    solver<double> used(ctx, s.matrix(), options);
    for (int k = 0; k < 3; ++k)
      BOOST_TEST(used.solve(elsewhere, x).forward_error().value_or(1) < 1e-5);
    check_estimate(used);
    solver<double> refreshed(ctx, with_mass(0.5).matrix(), options);
    BOOST_TEST(refreshed.solve(s.b, x).ok());
    refreshed.refresh_values(buffer<double>(ctx, s.matrix().values()));
    check_estimate(refreshed);
  }
}

BOOST_AUTO_TEST_CASE(a_free_choice_goes_on_until_the_error_is_small) {
  if (!device_has<double>()) return;
  const auto s = with_random_solution(random, diffusion(250, 1e-4).matrix<double>());
  // The limit leaves no room for factors.
  const extent limit = 40'000'000;
  std::vector<double> x;
  const solver_report report =
      solver<double>(ctx, s.matrix(), {.memory_limit = limit}).solve(s.b, x);
  BOOST_TEST((report.converged() && report.iterations() > 0));
  BOOST_TEST(s.error_of(x) < 1e-5);
  BOOST_TEST(report.forward_error().value_or(1) < 1e-5);
}

BOOST_AUTO_TEST_CASE(the_estimate_holds_on_real_matrices) {
  if (!device_has<double>()) return;
  std::vector<std::filesystem::path> files = collection();
  if (files.empty()) return;
  for (const auto& file :
       std::filesystem::directory_iterator(files[0].parent_path().parent_path() / "systems"))
    if (file.path().extension() == ".gz" && !file.path().string().ends_with("_b.mtx.gz"))
      files.push_back(file);
  std::ranges::sort(files);
  estimate_tally estimates;
  for (const auto& file : files) {
    BOOST_TEST_INFO_SCOPE(file);
    matrix_market_reader reader(file);
    if (reader.field() == matrix_field::complex) continue;
    const auto s = with_random_solution(random, reader.read<double>());
    std::vector<double> x;
    solver<double> made(ctx, s.matrix());
    const solver_report report = made.solve(s.b, x);
    // Rounding b has moved the solution by about this much.
    const auto rounding = problems::difference(s.b, problems::product(s.matrix(), s.x));
    std::vector<double> moved;
    (void)made.solve(std::vector<double>(rounding.begin(), rounding.end()), moved);
    const auto doubt = static_cast<double>(problems::largest(moved));
    BOOST_TEST((report.ok() || doubt > 1e-2), report.message());
    if (!report.ok()) continue;
    const double error = std::max(relative_error(x, s.x) - 2 * doubt, 0.0);
    estimates.note(report, error);
    BOOST_TEST(error <= 1e-5);
  }
  BOOST_TEST(estimates.too_small <= 1);
  BOOST_TEST(estimates.too_large <= 2);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
