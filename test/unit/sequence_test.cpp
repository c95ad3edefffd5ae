#include "support/elements.hpp"

namespace clsolve::test {
namespace {

/// It prices work as a slow device would, so that small systems are worth reusing.
context like_a_slow_device() {
  device_profile profile = shared_context().profile();
  profile.memory_rate = profile.single_rate = profile.double_rate = 100;
  return context::create(shared_context().device(), {.profile = profile});
}

/// Solves for this x, checks the result, and returns the report.
template <class T>
solver_report solve_for(solver<T>& s, const std::vector<T>& known) {
  std::vector<T> b;
  for (const auto value : problems::product(s.matrix(), known)) b.push_back(narrow<T>(value));
  std::vector<T> x;
  solver_report report = s.solve(b, x);
  BOOST_TEST(report.ok(), report.message());
  BOOST_TEST(problems::largest(problems::difference(x, known)) <= mesh_error<T>);
  return report;
}

bool was_kept(const solver_report& report) {
  return report.attempts().back().rationale().find("earlier values") != std::string::npos;
}

/// Five points on a square, with each conductance multiplied by up to this.
host_matrix<double> uneven_plate(double most) {
  problems::random_source random(1);
  return diffusion(60, 1,
                   [&](extent, extent, bool) { return std::pow(most, random.uniform(0, 1)); })
      .matrix<double>();
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(sequences, on_device)

BOOST_AUTO_TEST_CASE_TEMPLATE(a_solve_starts_from_the_best_combination_of_earlier_ones, T,
                              scalars) {
  if (!device_has<T>()) return;
  const context slow = like_a_slow_device();
  const host_matrix<T> a = problems::poisson3d<T>(14);
  const std::vector<T> first = random.vector<T>(a.rows());
  const std::vector<T> second = random.vector<T>(a.rows());
  const T weight = narrow<T>(number(0.5, -0.75));
  std::vector<T> mixed;
  std::ranges::transform(first, second, std::back_inserter(mixed),
                         [&](T p, T q) { return p * weight - q; });
  for (const bool reuse : {true, false}) {
    solver<T> s(slow, a, {.method = solver_method::cg, .reuse = reuse});
    const extent from_zero = solve_for(s, first).iterations();
    (void)solve_for(s, second);
    // Two equal solutions must not spoil the combination.
    (void)solve_for(s, second);
    const extent last = solve_for(s, mixed).iterations();
    BOOST_TEST((reuse ? last <= from_zero / 3 : last >= from_zero - 3), last << " " << from_zero);
  }
}

BOOST_AUTO_TEST_CASE(a_set_up_is_kept_while_it_repays_and_renewed_after_a_sudden_change) {
  if (!device_has<double>()) return;
  solver<double> s(like_a_slow_device(), uneven_plate(1),
                   {.preconditioner = preconditioner_kind::amg});
  const auto step = [&](double most) {
    s.refresh(uneven_plate(most));
    return solve_for(s, random.vector<double>(s.size()));
  };
  const extent when_new = step(1).iterations();
  for (const double most : {1.01, 1.02, 1.03}) BOOST_TEST(was_kept(step(most)));
  const solver_report sudden = step(1e3);
  BOOST_TEST((!was_kept(sudden) && sudden.attempts().size() == 1));
  BOOST_TEST(sudden.iterations() <= 6 * when_new);
  BOOST_TEST(!was_kept(step(1e3)));
  BOOST_TEST(was_kept(step(1e3)));

  s.refresh(uneven_plate(1.01e3));
  std::vector<double> x;
  const solver_report limited = s.solve(random.vector<double>(s.size()), x, {.max_iterations = 9});
  BOOST_TEST((!was_kept(limited) && limited.iterations() == 9));
}

BOOST_AUTO_TEST_CASE(factors_of_earlier_values_serve_unless_the_caller_asked_for_factors) {
  if (!device_has<double>()) return;
  device_profile profile = ctx.profile();
  profile.single_rate = profile.double_rate = 8000;
  const context slow = context::create(ctx.device(), {.profile = profile});
  const assembly body = quadratic_body(6, {3}).a;
  for (const auto& method : {std::optional<solver_method>(), {solver_method::direct}}) {
    solver<double> s(slow, body.matrix<double>(), {.method = method, .single_precision = false});
    BOOST_TEST(solve_for(s, random.vector<double>(s.size())).iterations() == 0);
    s.refresh(body.matrix<double>(1.01));
    const solver_report report = solve_for(s, random.vector<double>(s.size()));
    BOOST_TEST(was_kept(report) == !method.has_value(), report.message());

    // Values that stay get factors of their own in the end.
    for (int solves = 0; solves < 40; ++solves) (void)solve_for(s, random.vector<double>(s.size()));
    BOOST_TEST(solve_for(s, random.vector<double>(s.size())).iterations() == 0);

    s.refresh(body.matrix<double>(1.02));
    std::vector<double> x;
    BOOST_TEST(
        !was_kept(s.solve(random.vector<double>(s.size()), x, {.relative_tolerance = 1e-15})));
    s.refresh(body.matrix<double>());
    BOOST_TEST(solve_for(s, random.vector<double>(s.size())).ok());

    // Old factors must not hide that unknown 7 has become a copy of unknown 6.
    assembly broken(s.size());
    s.matrix().for_each([&](extent i, extent j, double value) {
      if (i == 7 || j == 7) return;
      for (const extent row : {i, i + 1})
        for (const extent col : {j, j + 1})
          if ((row == i || row == 7) && (col == j || col == 7)) broken.add(row, col, value);
    });
    const std::vector<double> b = random.vector<double>(s.size());
    s.refresh(broken.matrix<double>());
    BOOST_TEST(!s.solve(b, x).ok());
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace clsolve::test
