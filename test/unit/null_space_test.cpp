#include "support/meshes.hpp"
#include "support/scaled_system.hpp"

#include <span>

namespace clsolve::test {
namespace {

/// The largest difference from the known solution, in units, once each range's mean has left both.
template <class T>
double error_but_for_constants(known_system<T> s, std::vector<T> x,
                               const std::vector<extent>& ends) {
  for (std::size_t k = 0; k + 1 < ends.size(); ++k) {
    for (std::vector<T>* v : {&s.x, &x}) {
      const std::span part(v->begin() + ends[k], v->begin() + ends[k + 1]);
      const T mean = std::reduce(part.begin(), part.end()) / narrow<T>(part.size());
      for (T& value : part) value -= mean;
    }
  }
  return s.error_of(x);
}

const std::array<solver_options, 4> singular_choices{
    {{},
     {solver_method::direct},
     {solver_method::cg},
     {.preconditioner = preconditioner_kind::amg}}};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(null_spaces, on_device)

BOOST_AUTO_TEST_CASE_TEMPLATE(each_floating_part_is_found, T, scalars) {
  if (!device_has<T>()) return;
  known_system<T> s = with_random_solution(random, plate<T>(20, 0, true));
  s.append(with_random_solution(random, plate<T>(9, 0, true)), -10);
  s.append(with_random_solution(random, plate<T>(5, 0)), 0);
  for (const solver_options& options : singular_choices) {
    solver<T> made(ctx, s.matrix(), options);
    std::vector<T> x;
    const solver_report report = made.solve(s.b, x);
    BOOST_TEST(report.converged(), report.message());
    BOOST_TEST((report.nullity() == 2 && report.attempts().size() == 1));
    BOOST_TEST(report.inconsistency().value_or(1) < 16 * epsilon<T>);
    BOOST_TEST(error_but_for_constants(s, x, {0, 400, 481}) < mesh_error<T>);
    BOOST_TEST(std::abs(std::reduce(x.begin(), x.begin() + 400)) < 400 * mesh_error<T>);
    BOOST_TEST(report.forward_error().value_or(1) < 10 * mesh_error<T>);
  }
}

BOOST_AUTO_TEST_CASE(it_says_how_far_b_is_from_consistent_and_solves_the_nearest) {
  if (!device_has<double>()) return;
  const auto s = with_random_solution(random, plate(30, 0, true));
  const auto norm = static_cast<double>(problems::two_norm(s.b));
  for (const solver_options& options : singular_choices) {
    solver<double> made(ctx, s.matrix(), options);
    for (const double off : {1e-9, 9e-9, 2e-8, 1e-6, 0.5}) {
      std::vector<double> b = s.b;
      for (double& value : b) value += off / std::sqrt(1 - off * off) * norm / 30;
      std::vector<double> x;
      const solver_report report = made.solve(b, x);
      BOOST_TEST_INFO_SCOPE(report.message());
      BOOST_TEST(
          (report.outcome() == (off < 1e-8 ? solve_outcome::converged : solve_outcome::singular)));
      BOOST_TEST(report.attempts().size() <= 2);
      BOOST_TEST(report.inconsistency().value_or(0) == off, boost::test_tools::tolerance(1e-4));
      BOOST_TEST(
          report.relative_residual() == problems::accuracy_of(s.matrix(), x, b).relative_residual,
          boost::test_tools::tolerance(1e-3));
      BOOST_TEST(error_but_for_constants(s, x, {0, 900}) < 1e-5);
    }
    std::vector<double> x;
    const solver_report constant = made.solve(std::vector(900, 0.7), x);
    BOOST_TEST((constant.inconsistency() > 0.999 && constant.attempts().empty()));
  }
}

BOOST_AUTO_TEST_CASE(great_jumps_and_new_values) {
  if (!device_has<double>()) return;
  const auto jumps = [](extent x, extent, bool) { return x > 15 ? 1e10 : 1.0; };
  const auto held = with_random_solution(random, diffusion(30, 1, jumps).matrix<double>());
  const auto floating = with_random_solution(random, diffusion(30, 0, jumps).matrix<double>());
  solver<double> s(ctx, held.matrix());
  std::vector<double> x;
  BOOST_TEST(s.solve(held.b, x).nullity() == 0);
  s.refresh_values(buffer<double>(ctx, floating.matrix().values()));
  const solver_report report = s.solve(floating.b, x);
  BOOST_TEST((report.converged() && report.nullity() == 1), report.message());
  BOOST_TEST(error_but_for_constants(floating, x, {0, 900}) < 1e-3);
  s.refresh_values(buffer<double>(ctx, held.matrix().values()));
  BOOST_TEST((s.solve(held.b, x).nullity() == 0 && held.error_of(x) < 1e-2));

  // A mass that is a hundred times the rounding makes the matrix regular.
  BOOST_TEST(solver<double>(ctx, plate(30, 1e-13, true)).solve(floating.b, x).nullity() == 0);
}

BOOST_AUTO_TEST_CASE(a_part_that_comes_loose_on_the_device_is_found_when_it_matters) {
  if (!device_has<double>()) return;
  const auto with_mass = [&](double mass) {
    known_system<double> s = with_random_solution(random, plate(6, 0));
    s.append(with_random_solution(random, plate(9, mass, true)), 0);
    return s;
  };
  const known_system<double> held = with_mass(1);
  solver<double> s(ctx, held.matrix());
  std::vector<double> x;
  BOOST_TEST(s.solve(held.b, x).converged());
  s.refresh_values(buffer<double>(ctx, with_mass(0).matrix().values()));
  const solver_report report = s.solve(held.b, x);
  BOOST_TEST((report.outcome() == solve_outcome::singular && report.inconsistency() > 0.01));
}

// The frozen client of this system bounds the same estimate, but an absent one would pass there.
BOOST_AUTO_TEST_CASE(a_given_null_vector_leaves_an_estimate_of_the_error) {
  const auto a = host_matrix<float>::dense(2, 2, {2, -2, -2, 2}).to_sparse();
  solver<float> s(ctx, a, {.null_space = host_matrix<double>::dense(2, 1, {1, 1})});
  host_matrix<float> x;
  const solver_report report =
      s.solve_columns(host_matrix<float>::dense(2, 2, {4, -4, 1, 1}), x).at(0);
  BOOST_TEST(std::abs(x.values()[0] - 1) + std::abs(x.values()[1] + 1) < 8 * epsilon<float>);
  BOOST_TEST(report.forward_error().value_or(1) < 8 * epsilon<float>);
}

BOOST_AUTO_TEST_CASE(a_constant_that_only_the_rows_annihilate) {
  if (!device_has<double>()) return;
  stored_rows<double> rows = rows_of(plate(12, 0, true));
  for (auto& row : rows) {
    const auto factor = static_cast<double>(1 + random.below(5));
    for (auto& entry : row) entry.second *= factor;
  }
  auto s = with_random_solution(random, to_host_matrix(rows));
  solver<double> made(ctx, s.matrix());
  std::vector<double> x;
  const solver_report report = made.solve(s.b, x);
  BOOST_TEST((report.converged() && report.nullity() == 1 && !report.inconsistency()));
  BOOST_TEST(error_but_for_constants(s, x, {0, 144}) < 1e-10);
  BOOST_TEST(report.forward_error().value_or(1) < 1e-8);
  s.b[3] += 1e-3;
  BOOST_TEST((made.solve(s.b, x).outcome() == solve_outcome::singular));
  BOOST_TEST(solver<double>(ctx, s.matrix(), {.null_space = host_matrix<double>()})
                 .solve(s.b, x)
                 .nullity() == 0);
}

BOOST_AUTO_TEST_CASE(the_callers_vectors_are_checked_and_used) {
  if (!device_has<double>()) return;
  // With alternating signs on the unknowns, the null vector is no constant.
  stored_rows<double> rows = rows_of(plate(15, 0, true));
  for (auto& row : rows)
    for (auto& entry : row) entry.second = std::abs(entry.second);
  auto s = with_random_solution(random, to_host_matrix(rows));
  std::vector<double> signs(225);
  for (extent i = 0; i < 225; ++i) signs[i] = i % 2 == 0 ? 3 : -3;
  const auto with = [&](const std::vector<double>& vectors, extent count = 1) {
    return solver<double>(
        ctx, s.matrix(),
        {.null_space = host_matrix<double>::dense(std::ssize(vectors) / count, count, vectors)});
  };
  std::vector<double> x;
  BOOST_TEST(with(signs).solve(s.b, x).converged());
  BOOST_TEST(std::abs(std::inner_product(x.begin(), x.end(), signs.begin(), 0.0)) < 1e-9);

  s.b[7] += 1e-3;
  const double off = 1e-3 / 15 / static_cast<double>(problems::two_norm(s.b));
  for (solver<double> made : {with(signs), solver<double>(ctx, s.matrix())}) {
    const solver_report report = made.solve(s.b, x);
    BOOST_TEST((report.outcome() == solve_outcome::singular), report.message());
    BOOST_TEST(report.inconsistency().value_or(0) == off, boost::test_tools::tolerance(1e-3));
    BOOST_TEST(report.attempts().size() <= 2);
  }

  check_throws([&] { with(std::vector(225, 1.0)); },
               "column 0 of the null space is no null vector");
  check_throws([&] { with(std::vector(225, 0.0)); }, "is zero, or holds NaN");
  check_throws([&] { with({1, 2}); }, "needs 225 rows");
  std::vector<double> twice = signs;
  twice.insert(twice.end(), signs.begin(), signs.end());
  check_throws([&] { with(twice, 2); }, "column 1 of the null space depends on");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
