#include "support/driver_calls.hpp"
#include "support/meshes.hpp"
#include "support/small_systems.hpp"

// Double precision on a device that has none. One that has it is made to deny that.

namespace clsolve::test {
namespace {

struct without_double : on_device {
  static context denying(const context& ctx) {
    const faulty_driver driver({.lacks_double = true});
    context_options options;
    if (ctx.profile().shape == kernel_shape::gpu)
      options.profile = default_profile("intel-no-fp64");
    return context::wrap(ctx.queue(), options);
  }
  bool is_ready() const {
    if (single.device().supports_double()) skip("calls to the driver cannot be intercepted");
    return !single.device().supports_double();
  }

  context single = denying(ctx);
  solver_options pairs{.emulate_double = true};
};

using doubles = std::tuple<double, std::complex<double>>;

}  // namespace

BOOST_FIXTURE_TEST_SUITE(pairs, without_double)

BOOST_AUTO_TEST_CASE_TEMPLATE(x_has_twice_a_floats_digits, T, doubles) {
  if (!is_ready()) return;
  // No entry is a float.
  stored_rows<T> rows = rows_of(plate<T>(12, 0.1, false, 0.3));
  for (auto& row : rows)
    for (auto& entry : row) entry.second *= T(1) + random.scalar<T>(-0.01, 0.01);
  for (const int exponent : {0, -400, 400}) {
    known_system<T> s = with_random_solution(random, to_host_matrix(rows));
    s.rescale(std::vector(144, exponent), std::vector(144, -exponent / 2));
    std::vector<T> x;
    solver<T> made(single, s.matrix(), pairs);
    const solver_report report = made.solve(s.b, x, {.relative_tolerance = 1e-13});
    BOOST_TEST(report.converged(), report.message());
    BOOST_TEST(s.error_of(x) < 1e-11);
    BOOST_TEST(problems::accuracy_of(s.matrix(), x, s.b).relative_residual <= 1e-13);
    BOOST_TEST(report.attempts().size() == 1);
    BOOST_TEST((made.solve(s.b, x, {.relative_tolerance = 0}).outcome() ==
                solve_outcome::precision_limit));
  }
}

BOOST_AUTO_TEST_CASE(iterations_columns_new_values_and_null_vectors) {
  if (!is_ready()) return;
  solver_options iterating = pairs;
  iterating.method = solver_method::cg;
  solver<double> s(single, plate(20, 0.3), iterating);
  const auto known = with_random_solution(random, plate(20, 0.1));
  s.refresh_values(known.matrix().values());
  std::vector<double> twice = known.b;
  twice.resize(800);
  host_matrix<double> x;
  const auto reports = s.solve_columns(host_matrix<double>::dense(400, 2, twice), x);
  BOOST_TEST(
      (reports.at(0).converged() && reports[0].iterations() > 0 && reports.at(1).converged()));
  BOOST_TEST(known.error_of({x.values().begin(), x.values().begin() + 400}) < 1e-7);
  BOOST_TEST(std::count(x.values().begin(), x.values().end(), 0.0) == 400);

  std::vector<double> y;
  BOOST_TEST(
      (s.solve(known.b, y, {.max_iterations = 3}).outcome() == solve_outcome::iteration_limit));
  auto floating = with_random_solution(random, plate(20, 0, true));
  solver<double> singular(single, floating.matrix(), pairs);
  BOOST_TEST(singular.solve(floating.b, y).converged());
  floating.b[0] += 1e-7;
  BOOST_TEST(singular.solve(floating.b, y).converged());
  floating.b[0] += 1e-3;
  BOOST_TEST((singular.solve(floating.b, y).outcome() == solve_outcome::singular));
}

BOOST_AUTO_TEST_CASE(it_says_what_it_cannot_do) {
  if (!is_ready()) return;
  const auto nearly = host_matrix<double>::dense(2, 2, {1, 3, 1, 3 + 1e-9});
  std::vector<double> x;
  const solver_report report = solver<double>(single, nearly, pairs).solve({1, 2}, x);
  BOOST_TEST(!report.ok());
  BOOST_TEST(report.message().find("too ill-conditioned") != std::string::npos, report.message());
  // These are regular, but singular once they are rounded to floats.
  for (const double mass : {1e-7, 1e-13}) {
    const auto known = with_random_solution(random, plate(12, mass, true));
    const solver_report loose = solver<double>(single, known.matrix(), pairs).solve(known.b, x);
    BOOST_TEST((loose.nullity() == 0 && loose.outcome() != solve_outcome::singular));
    BOOST_TEST((!loose.ok() || 10 * loose.forward_error().value_or(0) > known.error_of(x)));
  }
  solver<double> s(single, plate(2, 0), pairs);
  x.assign(4, 1);
  BOOST_TEST(s.solve(std::vector(4, 2e-50), x, {.use_initial_guess = true}).converged());
  BOOST_TEST(x[0] * 1e50 == 1, boost::test_tools::tolerance(1e-9));
  buffer<double> on_device(single, 4);
  check_throws([&] { (void)s.solve(on_device, on_device); }, "on the host only",
               error_code::unsupported);
  check_throws([&] { (void)s.solve({1, 2, 3, HUGE_VAL}, x); }, "NaN or infinite in row 3");
}

BOOST_AUTO_TEST_CASE(small_systems_of_every_kind) {
  if (!is_ready()) return;
  for (int k = 0; k < 280; ++k) {
    BOOST_TEST_INFO_SCOPE("system " << k);
    const small_system s = small_system_number(random, k, 40);
    try {
      std::vector<double> x;
      const solver_report report =
          solver<double>(single, s.known.matrix(), pairs).solve(s.known.b, x);
      check_answer(s, report, x, 1e4, 0x1p-46);
    } catch (const error& e) {
      BOOST_TEST((e.code() == error_code::numerical_failure && std::isinf(s.condition)), e.what());
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
