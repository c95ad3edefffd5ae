#include "support/driver_calls.hpp"
#include "support/generated.hpp"
#include "support/host_factors.hpp"
#include "support/scaled_system.hpp"

#include "problems/krylov_methods.hpp"
#include "problems/residual.hpp"

#include <numeric>

namespace clsolve::test {
namespace {

enum class krylov_method { cg, bicgstab, gmres };
constexpr std::array methods{krylov_method::cg, krylov_method::bicgstab, krylov_method::gmres};

template <class T>
auto solver_for(krylov_method method) {
  return problems::krylov_methods<T>.at(static_cast<int>(method));
}

/// Runs `check` for each method.
void for_each_method(const std::function<void(krylov_method)>& check) {
  for (const krylov_method method : methods) {
    BOOST_TEST_INFO_SCOPE("method " << static_cast<int>(method));
    check(method);
  }
}

template <class T>
struct system {
  system(context on, host_matrix<T> matrix, std::vector<T> right,
         krylov_method by = krylov_method::bicgstab)
      : method(by),
        ctx(std::move(on)),
        a(std::move(matrix)),
        b(std::move(right)),
        device_a(ctx, a),
        x(ctx, std::vector<T>(b.size(), not_a_number<T>())) {}

  /// Also checks that the report's figures are those of the x returned.
  solve_report solve(bool preconditioned, const krylov_options& options = {}) {
    auto m = linear_operator<T>::identity(a.rows());
    if (preconditioned && method == krylov_method::cg) m = ic<T>(ctx, device_a.view());
    if (preconditioned && method != krylov_method::cg) m = ilu<T>(ctx, device_a.view());
    const solve_report report =
        solver_for<T>(method)(ctx, device_a.view(), m, buffer<T>(ctx, b), x, options);
    if (report.outcome() != solve_outcome::not_finite && report.backward_error() > 64 * epsilon<T>)
      BOOST_TEST(report.relative_residual() == accuracy().relative_residual,
                 boost::test_tools::tolerance(0.1));
    return report;
  }
  problems::accuracy accuracy() const { return problems::accuracy_of(a, x.read(), b); }

  krylov_method method;
  context ctx;
  host_matrix<T> a;
  std::vector<T> b;
  csr_matrix<T> device_a;
  buffer<T> x;
};

/// It is Hermitian only for CG.
template <class T>
system<T> grid_system(const context& ctx, random_source& random, krylov_method method,
                      double scale = 1) {
  const number upper = method == krylov_method::cg ? number(-0.9, -0.2) : -1.1;
  const auto grid =
      problems::seven_point<T>(sized(14, 3), narrow<T>({-0.9, 0.2}), narrow<T>(upper));
  std::vector<triplet<T>> entries;
  const auto factor = static_cast<real_of<T>>(scale);
  grid.for_each([&](extent i, extent j, T value) {
    entries.push_back({static_cast<std::int32_t>(i), static_cast<std::int32_t>(j), value * factor});
  });
  return {ctx, host_matrix<T>::sparse(grid.rows(), grid.cols(), entries),
          random.vector<T>(grid.rows(), -scale, scale), method};
}

/// Plane elasticity: a square lattice of bars with both diagonals, held along one edge.
host_matrix<double> truss(std::int32_t side) {
  std::vector<triplet<double>> entries;
  const auto add_bar = [&](std::int32_t x, std::int32_t y, std::array<std::int32_t, 2> way) {
    if (y < 0 || y >= side || y + way[1] < 0 || y + way[1] >= side || x + way[0] >= side) return;
    const std::array ends{x * side + y, (x + way[0]) * side + y + way[1]};
    for (int k = 0; k < 16; ++k)
      if (std::min(ends[k / 8], ends[k / 4 % 2]) >= side)
        entries.push_back({2 * (ends[k / 8] - side) + k / 2 % 2,
                           2 * (ends[k / 4 % 2] - side) + k % 2,
                           (k / 8 == k / 4 % 2 ? 1.0 : -1.0) * way[k / 2 % 2] * way[k % 2]});
  };
  for (std::int32_t node = 0; node < side * side; ++node)
    for (const auto& way : {std::array{1, 0}, {0, 1}, {1, 1}, {1, -1}})
      add_bar(node / side, node % side, way);
  const extent n = extent{2} * side * (side - 1);
  return host_matrix<double>::sparse(n, n, entries);
}

/// The iterations that the textbook's CG with ILU0 takes to 1e-8.
extent host_iterations(const host_matrix<double>& a, const std::vector<double>& b) {
  const sparse_table lu = host_ilu(to_sparse_table(rows_of(a)));
  std::vector<long double> r(b.begin(), b.end());
  std::vector<long double> p(b.size());
  extent iterations = 0;
  for (long double rho = 1; problems::two_norm(r) > 1e-8 * problems::two_norm(b); ++iterations) {
    const std::vector<number> z = host_ilu_solve(lu, {r.begin(), r.end()});
    const long double before =
        std::exchange(rho, std::inner_product(r.begin(), r.end(), z.begin(), number()).real());
    for (std::size_t i = 0; i < p.size(); ++i) p[i] = z[i].real() + rho / before * p[i];
    const std::vector<long double> q = problems::product(a, p);
    const long double alpha = rho / std::inner_product(p.begin(), p.end(), q.begin(), 0.0L);
    for (std::size_t i = 0; i < p.size(); ++i) r[i] -= alpha * q[i];
  }
  return iterations;
}

void check_outcome(const solve_report& report, solve_outcome expected) {
  BOOST_TEST((report.outcome() == expected), report.message());
}

/// A simulator spends most of a solve on the barriers of sums, so it gets very small groups.
struct on_small_groups {
  static device_profile profile() {
    device_profile p = shared_context().profile();
    p.group_size = sized(p.group_size, 4);
    return p;
  }
  const context ctx = with_profile(profile());
  random_source random = seeded();
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(krylov, on_small_groups)

BOOST_AUTO_TEST_CASE_TEMPLATE(converges_and_repeats_exactly, T, scalars) {
  if (!device_has<T>() || (tiny() && type_number<T> != 2)) return;
  for_each_method([&](krylov_method method) {
    system<T> s = grid_system<T>(ctx, random, method);
    const double tolerance = sizeof(real_of<T>) == 4 ? 1e-5 : 1e-8;
    const solve_report plain = s.solve(false);
    check_outcome(plain, solve_outcome::converged);
    const solve_report report = s.solve(true);
    check_outcome(report, solve_outcome::converged);
    BOOST_TEST(s.accuracy().relative_residual <= tolerance + 8 * epsilon<T>);
    BOOST_TEST(report.iterations() < plain.iterations() + sized(0, 1));
    BOOST_TEST(report.backward_error() < report.relative_residual());

    const std::vector<T> first = s.x.read();
    BOOST_TEST(s.solve(true).iterations() == report.iterations());
    BOOST_TEST((s.x.read() == first));
  });
}

BOOST_AUTO_TEST_CASE(exact_first_steps_do_not_divide_by_zero) {
  for_each_method([&](krylov_method method) {
    const auto check = [&](const table& a, std::vector<float> b, bool preconditioned,
                           extent steps) {
      system<float> s(ctx, sparse<float>(a), std::move(b), method);
      const solve_report report = s.solve(preconditioned);
      check_outcome(report, solve_outcome::converged);
      BOOST_TEST(report.iterations() == steps);
      BOOST_TEST(s.accuracy().relative_residual <= 1e-6);
    };
    check({{1, 0}, {0, 1}}, {3, 4}, false, 1);
    check({{2, -1, 0}, {-1, 2, -1}, {0, -1, 2}}, {1, 2, 3}, true, 1);
    check({{2, 1}, {1, 2}}, {1, 1}, false, 1);
    check({{2, 1}, {1, 2}}, {0, 0}, true, 0);
  });
}

BOOST_AUTO_TEST_CASE(an_initial_guess_is_used_only_when_asked) {
  for_each_method([&](krylov_method method) {
    system<float> s = grid_system<float>(ctx, random, method);
    const extent from_zero = s.solve(false).iterations();
    BOOST_TEST(s.solve(false, {.use_initial_guess = true}).iterations() == 0);
    check_outcome(s.solve(false, {.relative_tolerance = 1e-3}), solve_outcome::converged);
    BOOST_TEST(s.solve(false, {.use_initial_guess = true}).iterations() < from_zero);

    s.x.write(random.vector<float>(s.a.rows(), -1e12, 1e12));
    check_outcome(s.solve(true, {.use_initial_guess = true}), solve_outcome::converged);
    BOOST_TEST(s.accuracy().relative_residual <= 1.1e-5);
  });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(scaling_changes_nothing, T, scalars) {
  if (!device_has<T>() || tiny()) return;
  for_each_method([&](krylov_method method) {
    const auto iterations = [&](double scale, bool preconditioned) {
      random_source same = seeded();
      system<T> s = grid_system<T>(ctx, same, method, scale);
      const solve_report report = s.solve(preconditioned);
      check_outcome(report, solve_outcome::converged);
      return report.iterations();
    };
    const double large = sizeof(real_of<T>) == 4 ? 0x1p70 : 0x1p600;
    for (const bool preconditioned : {false, true}) {
      const extent unscaled = iterations(1, preconditioned);
      for (const double scale : {large, 1 / large})
        BOOST_TEST(iterations(scale, preconditioned) == unscaled);
      // These change the rounding, on which BiCGStab's count depends without any useful bound.
      // So each is also compared with a scale near 1 that has the same digits.
      for (const double scale : {1e12, 1e-12}) {
        const extent count = iterations(scale, preconditioned);
        BOOST_TEST(count == iterations(std::scalbn(scale, -std::ilogb(scale)), preconditioned));
        if (method != krylov_method::bicgstab)
          BOOST_TEST(std::abs(count - unscaled) <= 2 + unscaled / 8);
      }
    }
  });
}

BOOST_AUTO_TEST_CASE(an_unreachable_tolerance_ends_promptly) {
  for_each_method([&](krylov_method method) {
    system<float> s = grid_system<float>(ctx, random, method);
    const extent reachable = s.solve(true).iterations();
    const solve_report report = s.solve(true, {.relative_tolerance = 1e-14});
    check_outcome(report, solve_outcome::precision_limit);
    BOOST_TEST(report.ok());
    BOOST_TEST(report.iterations() <= 3 * reachable);
    BOOST_TEST(s.accuracy().backward_error <= 2 * epsilon<float>);
  });
}

BOOST_AUTO_TEST_CASE(the_limit_the_absolute_tolerance_and_cancelling_stop_it) {
  for_each_method([&](krylov_method method) {
    system<float> s = grid_system<float>(ctx, random, method);
    const solve_report limited = s.solve(false, {.max_iterations = 2});
    check_outcome(limited, solve_outcome::iteration_limit);
    BOOST_TEST(limited.iterations() == 2);
    BOOST_TEST(s.solve(false, {.absolute_tolerance = 1e9}).iterations() == 0);

    std::vector<solve_progress> seen;
    const solve_report cancelled = s.solve(false, {.progress = [&](const solve_progress& now) {
                                             seen.push_back(now);
                                             return now.iteration() < 2;
                                           }});
    check_outcome(cancelled, solve_outcome::cancelled);
    BOOST_REQUIRE(seen.size() == 2);
    BOOST_TEST(seen[1].relative_residual() == limited.relative_residual(),
               boost::test_tools::tolerance(1e-3));
  });
}

// The GPU shape has begun the next iteration by then, and a callback may itself solve meanwhile.
BOOST_AUTO_TEST_CASE(a_late_stop_leaves_the_iterate_that_was_reported) {
  if (tiny()) return;
  for_each_method([&](krylov_method method) {
    system<float> s = grid_system<float>(ctx, random, method);
    system<float> inner = grid_system<float>(ctx, random, method);
    double reported = 0;
    const solve_report stopped = s.solve(false, {.progress = [&](const solve_progress& now) {
                                           reported = now.relative_residual();
                                           (void)inner.solve(false, {.max_iterations = 4});
                                           return now.iteration() < 5;
                                         }});
    BOOST_TEST(stopped.iterations() == 5);
    BOOST_TEST(stopped.relative_residual() == reported, boost::test_tools::tolerance(1e-3));
  });
}

BOOST_AUTO_TEST_CASE(failures_are_told_apart) {
  for_each_method([&](krylov_method method) {
    const auto report_on = [&](const table& a, std::vector<float> b, bool preconditioned) {
      return system<float>(ctx, sparse<float>(a), std::move(b), method).solve(preconditioned);
    };
    check_outcome(report_on({{0, 1}, {1, 0}}, {1, 2}, true), solve_outcome::preconditioner_failed);
    check_outcome(report_on({{1}}, {not_a_number<float>()}, false), solve_outcome::not_finite);
    check_outcome(report_on({{HUGE_VAL}}, {1}, false), solve_outcome::not_finite);
    check_outcome(report_on({{1, 0}, {0, 0}}, {0, 1}, false), solve_outcome::breakdown);
    BOOST_TEST(!report_on({{1, 2, 3}, {2, 4, 6}, {3, 6, 8}}, {1, 0, 0}, false).ok());
    if (method != krylov_method::bicgstab) return;
    // On a skew matrix omega is rounding noise. However that ends, x must not run away.
    const solve_report skew = report_on({{0, 1}, {-1, 0}}, {1, 2}, false);
    BOOST_TEST((!skew.ok() && skew.relative_residual() < 1 / epsilon<float>), skew.message());
    BOOST_TEST(!report_on({{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}, {1, 0, 0}, false).ok());
  });
}

// With the residual as its shadow, the first step divides by zero.
BOOST_AUTO_TEST_CASE(a_breakdown_is_survived_by_restarting) {
  system<float> s(ctx, sparse<float>({{0, 1}, {1, 1}}), {1, 0});
  check_outcome(s.solve(false), solve_outcome::converged);
}

BOOST_AUTO_TEST_CASE(callbacks_and_strided_vectors) {
  for_each_method([&](krylov_method method) {
    system<float> s = grid_system<float>(ctx, random, method);
    const extent n = s.a.rows();
    const linear_operator<float> doubled(n, [&](const context& on, const auto& x, const auto& y) {
      multiply(on, 2, s.device_a.view(), x, 0, y);
    });
    const table b = random_table<float>(random, n, 1);
    const operand<float> on_b(ctx, b, placing::strided);
    const operand<float> on_x(ctx, table(n, 1), placing::backwards);
    check_outcome(
        problems::krylov_methods<float>.at(static_cast<int>(method))(
            ctx, doubled, jacobi<float>(ctx, s.device_a.view()), on_b.vector(), on_x.vector(), {}),
        solve_outcome::converged);
    const table x = on_x.read();
    std::vector<float> twice_x(n);
    for (extent i = 0; i < n; ++i) {
      twice_x[i] = 2 * narrow<float>(x(i, 0));
      s.b[i] = narrow<float>(b(i, 0));
    }
    BOOST_TEST(problems::accuracy_of(s.a, twice_x, s.b).relative_residual <= 1.1e-5);
  });
}

BOOST_AUTO_TEST_CASE(the_default_test_sees_past_a_penalty) {
  const known_system<float> known = held_by_penalty<float>(sized(12, 4), 1e12);
  for_each_method([&](krylov_method method) {
    system<float> s(ctx, known.matrix(), known.b, method);
    const auto& a = s.device_a.view();
    const linear_operator<float> callback(
        known.size(),
        [&](const context& on, const auto& x, const auto& y) { multiply(on, 1, a, x, 0, y); });
    const jacobi<float> m(ctx, a);
    const buffer<float> b(ctx, s.b);
    const auto error_with = [&](const linear_operator<float>& op, const krylov_options& options) {
      check_outcome(solver_for<float>(method)(ctx, op, m, b, s.x, options),
                    solve_outcome::converged);
      return known.error_of(s.x.read());
    };
    BOOST_TEST(error_with(a, {.componentwise = false}) > 0.1);
    BOOST_TEST(error_with(a, {}) < 1e-2);
    BOOST_TEST(error_with(callback, {}) < 1e-2);
  });
}

BOOST_AUTO_TEST_CASE(a_dense_guess_is_judged_row_by_row) {
  solver<float> s(ctx, host_matrix<float>::dense(2, 2, {1e12F, 1, 1, 2}), {solver_method::cg});
  const auto is_accepted = [&](std::vector<float> guess) {
    return s.solve({1e12F, 3}, guess, {.max_iterations = 0, .use_initial_guess = true}).ok();
  };
  BOOST_TEST(is_accepted({1, 1}));
  BOOST_TEST(!is_accepted({1, 1.1F}));
}

BOOST_AUTO_TEST_CASE(unrestarted_gmres_ends_within_the_order) {
  using complex = std::complex<float>;
  const extent n = sized(20, 6);
  // A plain random matrix is sometimes too ill-conditioned for this tolerance.
  system<complex> s(ctx, sparse<complex>(with_condition(random, n, 10, true, false)),
                    random.vector<complex>(n), krylov_method::gmres);
  const solve_report report = s.solve(false, {.relative_tolerance = 1e-4});
  check_outcome(report, solve_outcome::converged);
  BOOST_TEST(report.iterations() == n);
}

// Until its last step, GMRES gains nothing on a cyclic shift.
BOOST_AUTO_TEST_CASE(restarted_gmres_reports_stagnation) {
  system<float> s(ctx, sparse<float>({{0, 0, 1}, {1, 0, 0}, {0, 1, 0}}), {1, 0, 0},
                  krylov_method::gmres);
  check_outcome(s.solve(false, {.restart = 2}), solve_outcome::stagnation);
  check_outcome(s.solve(false, {.restart = 3}), solve_outcome::converged);
  system<float> grid = grid_system<float>(ctx, random, krylov_method::gmres);
  check_outcome(grid.solve(true, {.restart = 2}), solve_outcome::converged);
}

// Near the tolerance, and near the precision's limit, short cycles gain little but are on course.
BOOST_AUTO_TEST_CASE(slow_gmres_is_not_mistaken_for_stuck) {
  if (tiny()) return;
  const auto cube = problems::seven_point<float>(30, -1, -1);
  system<float> s(ctx, cube, std::vector<float>(cube.rows(), 1), krylov_method::gmres);
  check_outcome(s.solve(false, {.relative_tolerance = 3e-5, .max_iterations = 5000, .restart = 3}),
                solve_outcome::converged);
}

BOOST_AUTO_TEST_CASE(gmres_with_a_preconditioner_that_changes) {
  system<float> s = grid_system<float>(ctx, random, krylov_method::gmres);
  const csr_operand<float> identity(ctx, rows_of(problems::seven_point<float>(sized(14, 3), 0, 0)),
                                    s.a.rows());
  std::vector<float> factors{1, 3, not_a_number<float>()};
  std::size_t calls = 0;
  const linear_operator<float> m(s.a.rows(), [&](const context& on, const auto& x, const auto& y) {
    multiply(on, factors[calls++ % factors.size()], identity.view, x, 0, y);
  });
  const buffer<float> b(ctx, s.b);
  check_outcome(gmres(ctx, s.device_a.view(), m, b, s.x, {.restart = 2}),
                solve_outcome::not_finite);
  BOOST_TEST(problems::largest(s.x.read()) == 0);
  factors.pop_back();
  const solve_report report = gmres(ctx, s.device_a.view(), m, b, s.x, {.flexible = true});
  check_outcome(report, solve_outcome::converged);
  BOOST_TEST(std::abs(report.iterations() - s.solve(false).iterations()) <= 1);
}

BOOST_AUTO_TEST_CASE(elasticity_takes_the_hosts_iterations_every_time) {
  if (tiny() || !device_has<double>()) return;
  const host_matrix<double> a = truss(30);
  system<double> s(with_small_tasks(), a, random.vector<double>(a.rows()), krylov_method::cg);
  const ilu<double> m(s.ctx, s.device_a.view());
  const buffer<double> b(s.ctx, s.b);
  const extent expected = host_iterations(a, s.b);
  BOOST_TEST(std::abs(s.solve(true).iterations() - expected) <= 1);
  std::vector<double> first;
  for (int run = 0; run < 20; ++run) {
    BOOST_TEST(std::abs(cg(s.ctx, s.device_a.view(), m, b, s.x).iterations() - expected) <= 1);
    if (run == 0) first = s.x.read();
    BOOST_TEST(same_bits(s.x.read(), first));
  }
}

BOOST_AUTO_TEST_CASE(memory_is_bounded_and_later_steps_allocate_and_build_nothing) {
  if (tiny() || !device_has<double>()) return;
  const auto grid = problems::convection3d<double>(30);
  const driver_calls start = calls_so_far();
  system<double> s(ctx.clone(), grid, random.vector<double>(grid.rows()));
  const buffer<double> b(s.ctx, s.b);
  ilu<double> m(s.ctx, s.device_a.view());
  const auto step = [&](bool guess) {
    m.refresh(s.device_a.view().values());
    BOOST_TEST(bicgstab(s.ctx, s.device_a.view(), m, b, s.x,
                        {.relative_tolerance = guess ? 1e-10 : 1e-5, .use_initial_guess = guess})
                   .converged());
    return std::pair(calls_so_far().buffers, s.ctx.statistics().builds());
  };
  step(false);
  const auto first = step(true);
  BOOST_TEST((step(false) == first && step(true) == first));
  BOOST_TEST(calls_so_far().bytes - start.bytes <=
             36 * std::ssize(grid.values()) + 28 * grid.rows() * 8);
}

BOOST_AUTO_TEST_CASE(misuse_is_refused) {
  system<float> s(ctx, sparse<float>({{1, 0}, {0, 1}}), {1, 2});
  const auto& a = s.device_a.view();
  const auto none = linear_operator<float>::identity(2);
  const buffer<float> b(ctx, s.b);
  check_throws([&] { (void)bicgstab(ctx, a, none, buffer<float>(ctx, 3), s.x); }, "has 3 elements");
  check_throws([&] { (void)bicgstab(ctx, a, linear_operator<float>::identity(3), b, s.x); },
               "the preconditioner is 3 by 3");
  check_throws([&] { (void)gmres(ctx, a, none, b, s.x, {.restart = 0}); }, "restart length is 0");
  check_throws([&] { (void)bicgstab(ctx, a, none, s.x, s.x); }, "overlap");
  check_throws([&] { (void)bicgstab(ctx, a, none, b, s.x, {.relative_tolerance = -1}); },
               "negative");
  check_throws([&] { (void)bicgstab(ctx, a, ilu<float>(ctx.clone(), a), b, s.x); },
               "another context");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
