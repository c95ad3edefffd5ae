#include "support/sparse.hpp"

#include "problems/device_csr.hpp"
#include "problems/residual.hpp"

namespace clsolve::test {
namespace {

template <class T>
host_matrix<T> sparse(const table& a) {
  std::vector<T> values;
  for (extent j = 0; j < a.cols(); ++j)
    for (extent i = 0; i < a.rows(); ++i) values.push_back(narrow<T>(a(i, j)));
  return host_matrix<T>::dense(a.rows(), a.cols(), values).to_sparse();
}

template <class T>
struct system {
  system(context on, host_matrix<T> matrix, std::vector<T> right)
      : ctx(std::move(on)),
        a(std::move(matrix)),
        b(std::move(right)),
        device_a(ctx, a),
        x(ctx, std::vector<T>(b.size(), not_a_number<T>())) {}

  /// Also checks that the report's figures are those of the x returned.
  solve_report solve(bool preconditioned, const krylov_options& options = {}) {
    const auto m = preconditioned ? linear_operator<T>(ilu<T>(ctx, device_a.view))
                                  : linear_operator<T>::identity(a.rows());
    const solve_report report = bicgstab(ctx, device_a.view, m, buffer<T>(ctx, b), x, options);
    if (report.outcome() != solve_outcome::not_finite && report.backward_error() > 64 * epsilon<T>)
      BOOST_TEST(report.relative_residual() == accuracy().relative_residual,
                 boost::test_tools::tolerance(0.1));
    return report;
  }
  problems::accuracy accuracy() const { return problems::accuracy_of(a, x.read(), b); }

  context ctx;
  host_matrix<T> a;
  std::vector<T> b;
  problems::device_csr<T> device_a;
  buffer<T> x;
};

template <class T>
system<T> convection(const context& ctx, random_source& random, double scale = 1) {
  const auto grid = problems::seven_point<T>(sized(14, 3), narrow<T>({-1.1, 0.2}), T(-0.9F));
  std::vector<triplet<T>> entries;
  const auto factor = static_cast<real_of<T>>(scale);
  grid.for_each([&](extent i, extent j, T value) {
    entries.push_back({static_cast<std::int32_t>(i), static_cast<std::int32_t>(j), value * factor});
  });
  return {ctx, host_matrix<T>::sparse(grid.rows(), grid.cols(), entries),
          random.vector<T>(grid.rows(), -scale, scale)};
}

void check_outcome(const solve_report& report, solve_outcome expected) {
  BOOST_TEST((report.outcome() == expected), report.message());
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(krylov, on_device)

BOOST_AUTO_TEST_CASE_TEMPLATE(converges_and_repeats_exactly, T, scalars) {
  if (!device_has<T>()) return;
  system<T> s = convection<T>(ctx, random);
  const double tolerance = sizeof(real_of<T>) == 4 ? 1e-5 : 1e-8;
  const solve_report plain = s.solve(false);
  check_outcome(plain, solve_outcome::converged);
  const solve_report report = s.solve(true);
  check_outcome(report, solve_outcome::converged);
  BOOST_TEST(s.accuracy().relative_residual <= tolerance + 8 * epsilon<T>);
  BOOST_TEST(report.iterations() < plain.iterations());
  BOOST_TEST(report.backward_error() < report.relative_residual());

  const std::vector<T> first = s.x.read();
  BOOST_TEST(s.solve(true).iterations() == report.iterations());
  BOOST_TEST((s.x.read() == first));
}

BOOST_AUTO_TEST_CASE(exact_first_steps_do_not_divide_by_zero) {
  const auto check = [&](const table& a, std::vector<float> b, bool preconditioned, extent steps) {
    system<float> s(ctx, sparse<float>(a), std::move(b));
    const solve_report report = s.solve(preconditioned);
    check_outcome(report, solve_outcome::converged);
    BOOST_TEST(report.iterations() == steps);
    BOOST_TEST(s.accuracy().relative_residual <= 1e-6);
  };
  check({{1, 0}, {0, 1}}, {3, 4}, false, 1);
  check({{2, -1, 0}, {-1, 2, -1}, {0, -1, 2}}, {1, 2, 3}, true, 1);
  check({{2, 1}, {1, 2}}, {1, 1}, false, 1);
  check({{2, 1}, {1, 2}}, {0, 0}, true, 0);
}

BOOST_AUTO_TEST_CASE(an_initial_guess_is_used_only_when_asked) {
  system<float> s = convection<float>(ctx, random);
  const extent from_zero = s.solve(false).iterations();
  BOOST_TEST(s.solve(false, {.use_initial_guess = true}).iterations() == 0);
  check_outcome(s.solve(false, {.relative_tolerance = 1e-3}), solve_outcome::converged);
  BOOST_TEST(s.solve(false, {.use_initial_guess = true}).iterations() < from_zero);

  s.x.write(random.vector<float>(s.a.rows(), -1e12, 1e12));
  check_outcome(s.solve(true, {.use_initial_guess = true}), solve_outcome::converged);
  BOOST_TEST(s.accuracy().relative_residual <= 1.1e-5);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(scaling_changes_nothing, T, scalars) {
  if (!device_has<T>() || (tiny() && type_number<T> > 0)) return;
  const auto iterations = [&](double scale) {
    random_source same = seeded();
    system<T> s = convection<T>(ctx, same, scale);
    const solve_report report = s.solve(false);
    check_outcome(report, solve_outcome::converged);
    return report.iterations();
  };
  const double large = sizeof(real_of<T>) == 4 ? 0x1p70 : 0x1p600;
  const extent unscaled = iterations(1);
  BOOST_TEST(iterations(large) == unscaled);
  BOOST_TEST(iterations(1 / large) == unscaled);
}

BOOST_AUTO_TEST_CASE(an_unreachable_tolerance_ends_promptly) {
  system<float> s = convection<float>(ctx, random);
  const extent reachable = s.solve(true).iterations();
  const solve_report report = s.solve(true, {.relative_tolerance = 1e-14});
  check_outcome(report, solve_outcome::precision_limit);
  BOOST_TEST(report.ok());
  BOOST_TEST(report.iterations() <= 3 * reachable);
  BOOST_TEST(s.accuracy().backward_error <= 2 * epsilon<float>);
}

BOOST_AUTO_TEST_CASE(the_limit_the_absolute_tolerance_and_cancelling_stop_it) {
  system<float> s = convection<float>(ctx, random);
  const solve_report limited = s.solve(false, {.max_iterations = 2});
  check_outcome(limited, solve_outcome::iteration_limit);
  BOOST_TEST(limited.iterations() == 2);
  BOOST_TEST(s.solve(false, {.absolute_tolerance = 1e9}).iterations() == 0);

  std::vector<solve_progress> seen;
  const solve_report cancelled = s.solve(false, {.progress = [&](const solve_progress& now) {
                                           seen.push_back(now);
                                           return now.iteration < 2;
                                         }});
  check_outcome(cancelled, solve_outcome::cancelled);
  BOOST_REQUIRE(seen.size() == 2);
  BOOST_TEST(seen[1].relative_residual == limited.relative_residual(),
             boost::test_tools::tolerance(1e-3));
}

BOOST_AUTO_TEST_CASE(failures_are_told_apart) {
  const auto report_on = [&](const table& a, std::vector<float> b, bool preconditioned) {
    return system<float>(ctx, sparse<float>(a), std::move(b)).solve(preconditioned);
  };
  check_outcome(report_on({{0, 1}, {1, 0}}, {1, 2}, true), solve_outcome::preconditioner_failed);
  check_outcome(report_on({{1}}, {not_a_number<float>()}, false), solve_outcome::not_finite);
  check_outcome(report_on({{HUGE_VAL}}, {1}, false), solve_outcome::not_finite);
  check_outcome(report_on({{1, 0}, {0, 0}}, {0, 1}, false), solve_outcome::breakdown);
  // On a skew matrix omega is rounding noise. However that ends, x must not run away.
  const solve_report skew = report_on({{0, 1}, {-1, 0}}, {1, 2}, false);
  BOOST_TEST((!skew.ok() && skew.relative_residual() < 1 / epsilon<float>), skew.message());
  BOOST_TEST(!report_on({{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}, {1, 0, 0}, false).ok());
}

// With the residual as its shadow, the first step divides by zero.
BOOST_AUTO_TEST_CASE(a_breakdown_is_survived_by_restarting) {
  system<float> s(ctx, sparse<float>({{0, 1}, {1, 1}}), {1, 0});
  check_outcome(s.solve(false), solve_outcome::converged);
}

BOOST_AUTO_TEST_CASE(callbacks_and_strided_vectors) {
  system<float> s = convection<float>(ctx, random);
  const extent n = s.a.rows();
  const linear_operator<float> doubled(n, [&](const context& on, const auto& x, const auto& y) {
    multiply(on, 2, s.device_a.view, x, 0, y);
  });
  const table b = random_table<float>(random, n, 1);
  const operand<float> on_b(ctx, b, placing::strided);
  const operand<float> on_x(ctx, table(n, 1), placing::backwards);
  check_outcome(
      bicgstab(ctx, doubled, ilu<float>(ctx, s.device_a.view), on_b.vector(), on_x.vector()),
      solve_outcome::converged);
  const table x = on_x.read();
  std::vector<float> twice_x(n);
  for (extent i = 0; i < n; ++i) {
    twice_x[i] = 2 * narrow<float>(x(i, 0));
    s.b[i] = narrow<float>(b(i, 0));
  }
  BOOST_TEST(problems::accuracy_of(s.a, twice_x, s.b).relative_residual <= 1.1e-5);
}

BOOST_AUTO_TEST_CASE(misuse_is_refused) {
  system<float> s(ctx, sparse<float>({{1, 0}, {0, 1}}), {1, 2});
  const auto& a = s.device_a.view;
  const auto none = linear_operator<float>::identity(2);
  const buffer<float> b(ctx, s.b);
  check_throws([&] { (void)bicgstab(ctx, a, none, buffer<float>(ctx, 3), s.x); }, "has 3 elements");
  check_throws([&] { (void)bicgstab(ctx, a, linear_operator<float>::identity(3), b, s.x); },
               "the preconditioner is 3 by 3");
  check_throws([&] { (void)bicgstab(ctx, a, none, s.x, s.x); }, "overlap");
  check_throws([&] { (void)bicgstab(ctx, a, none, b, s.x, {.relative_tolerance = -1}); },
               "negative");
  check_throws([&] { (void)bicgstab(ctx, a, ilu<float>(ctx.clone(), a), b, s.x); },
               "another context");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
