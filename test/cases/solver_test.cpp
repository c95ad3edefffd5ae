#include "support/driver_calls.hpp"
#include "support/host_factors.hpp"
#include "support/scaled_system.hpp"

#include "problems/residual.hpp"

namespace clsolve::test {
namespace {

/// Solves for a random solution, and checks the true residual.
template <class T>
solver_report check_solves(solver<T>& s, const host_matrix<T>& a) {
  const std::vector<T> b = times(a, seeded().vector<T>(a.rows(), 0.5, 1.5));
  std::vector<T> x;
  const solver_report report = s.solve(b, x);
  BOOST_TEST_REQUIRE(report.converged(), report.message());
  BOOST_TEST(problems::accuracy_of(a, x, b).relative_residual <=
             (sizeof(real_of<T>) == 4 ? 1e-5 : 1e-8));
  return report;
}

/// What the GPU shape adds to the description of a first step with ILU(0) or IC(0).
std::string coloured(const std::string& step) {
  const bool gpu = shared_context().profile().shape == kernel_shape::gpu;
  return gpu ? step + ", in multicolour order" : step;
}

/// With any choice made, it iterates before it factors.
const solver_options iterating_first{.ordering = ordering::minimum_degree};

template <class T>
std::string steps_for(const host_matrix<T>& a, const solver_options& options = {}) {
  solver<T> s(shared_context(), a, options);
  std::string steps;
  const solver_report report = check_solves(s, a);
  for (const solver_attempt& attempt : report.attempts())
    steps += (steps.empty() ? "" : "; ") + attempt.description();
  return steps;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(solvers, on_device)

BOOST_AUTO_TEST_CASE_TEMPLATE(it_starts_with_what_suits_the_matrix, T, scalars) {
  if (!device_has<T>()) return;
  const auto convection = problems::convection3d<T>(6);
  const auto shuffled = problems::shuffled_and_scaled(convection);
  BOOST_TEST(steps_for(problems::poisson3d<T>(6)).starts_with("sparse Cholesky"));
  BOOST_TEST(steps_for(convection).starts_with("sparse LU, in"));
  BOOST_TEST(steps_for(shuffled).starts_with("sparse LU, matched"));
  BOOST_TEST(steps_for(problems::poisson3d<T>(6), {.fill = 0}) == coloured("CG with IC(0)"));
  BOOST_TEST(steps_for(convection, {.fill = 0}) == coloured("BiCGStab with ILU(0)"));
  BOOST_TEST(steps_for(shuffled, {.fill = 0}) == coloured("BiCGStab with ILU(0), matched"));
  BOOST_TEST(steps_for(problems::seven_point<T>(4, T(0), T(-1))) == "substitution");
  if (type_number<T> != 0) return;
  BOOST_TEST(steps_for(convection.to_dense()).starts_with("sparse LU"));
  BOOST_TEST(steps_for(problems::random_dense<T>(40)) == "dense LU");
  BOOST_TEST(steps_for(sparse<T>({{2, 1}, {1, 2}})) == "dense Cholesky");
  BOOST_TEST(steps_for(sparse<T>({{1, 2}, {2, 1}})) == "dense Cholesky; dense LU");
}

BOOST_AUTO_TEST_CASE(it_steps_up_remembers_and_takes_new_values) {
  if (!device_has<double>()) return;
  const host_matrix<double> waves = plate(40, -1.3);
  BOOST_TEST(steps_for(waves).starts_with("sparse LDL^T"));
  solver<double> s(ctx, waves, iterating_first);
  const solver_report first = check_solves(s, waves);
  BOOST_TEST_REQUIRE(first.attempts().size() == 2);
  BOOST_TEST(first.attempts()[0].description().starts_with("CG with IC(0)"));
  BOOST_TEST(first.attempts()[0].reason().starts_with("too slow"));
  // The ordering is given, so costs are not compared. A stalled method is forecast to need twice
  // the iterations that it has had, and is left once that passes the patience for 1600 unknowns,
  // 380.
  BOOST_TEST(first.attempts()[0].iterations() <= 191);
  BOOST_TEST(first.attempts()[1].description() == "sparse LDL^T, in minimum degree order");
  std::vector<double> x;
  BOOST_TEST(!s.solve(std::vector(1600, 1.0), x, {.relative_tolerance = 0, .max_iterations = 1})
                  .converged());
  BOOST_TEST(check_solves(s, waves).attempts().size() == 1);

  const extent before = calls_so_far().bytes;
  s.refresh(plate(40, -1.299999));
  BOOST_TEST(
      (check_solves(s, plate(40, -1.299999)).attempts().at(0).method() == solver_method::direct));
  // The pivots still pass, so the factors' memory is reused. Only the proof that the new values are
  // regular takes more, for as long as it needs its two vectors of weights.
  BOOST_TEST(calls_so_far().bytes - before <= extent{sizeof(double)} * 2 * waves.rows());
  s.refresh(plate(40, -1.1));
  BOOST_TEST((check_solves(s, plate(40, -1.1)).attempts().at(0).method() == solver_method::direct));
  check_throws([&] { s.refresh(plate(39, 0)); }, "another size or pattern");
  check_throws([&] { s.refresh(plate(40, HUGE_VAL)); }, "row 0, column 0 is NaN or infinite");
  (void)check_solves(s, plate(40, -1.1));

  solver<double> easy(ctx, plate(40, 0));
  (void)check_solves(easy, plate(40, 0));
  easy.refresh(waves);
  BOOST_TEST(check_solves(easy, waves).attempts().size() > 1);
}

BOOST_AUTO_TEST_CASE(a_volume_is_iterated_on_until_more_right_hand_sides_repay_factors) {
  if (!device_has<double>() || tiny()) return;
  device_profile two_cores = ctx.profile();
  two_cores.compute_units = 2;
  const context on = with_profile(two_cores);
  const auto a = problems::poisson3d<double>(28);
  const std::vector<double> b = random.vector<double>(a.rows());
  solver<double> s(on, a);
  std::vector<double> x;
  std::vector<solver_attempt> last;
  while (last.size() < 100 && (last.empty() || last.back().method() != solver_method::direct))
    last.push_back(s.solve(b, x).attempts().at(0));
  BOOST_TEST((last.front().method() == solver_method::cg));
  BOOST_TEST(last.front().rationale().ends_with("as long as a sparse factorization"));
  BOOST_TEST(last.back().rationale().starts_with("over "), last.back().rationale());
  BOOST_TEST(problems::accuracy_of(a, x, b).relative_residual <= 1e-12);

  // All but the first column are zero, and so take no time.
  std::vector<double> columns = b;
  columns.resize(200 * b.size());
  host_matrix<double> all;
  const auto reports =
      solver<double>(on, a).solve_columns(host_matrix<double>::dense(a.rows(), 200, columns), all);
  BOOST_TEST((reports.at(0).attempts().at(0).method() == solver_method::direct));
}

BOOST_AUTO_TEST_CASE(a_tight_limit_keeps_the_matrixs_own_order) {
  const auto a = problems::poisson3d<float>(12);
  const std::vector<float> b(a.rows(), 1);
  std::vector<float> x;
  const extent needed =
      solver<float>(ctx, a, {.fill = 0, .ordering = ordering::natural}).solve(b, x).iterations();
  BOOST_TEST(
      solver<float>(ctx, a, {.fill = 0}).solve(b, x, {.max_iterations = needed}).converged());
  solver<float> used(ctx, a, {.fill = 0});
  BOOST_TEST(used.solve(b, x).converged());
  BOOST_TEST(used.solve(b, x, {.max_iterations = needed}).converged());
}

BOOST_AUTO_TEST_CASE(fixed_choices_are_kept_to) {
  const auto a = problems::poisson3d<float>(5);
  using enum solver_method;
  BOOST_TEST(steps_for(a, {.method = gmres}) == coloured("GMRES with IC(0)"));
  BOOST_TEST(steps_for(a, {.method = direct,
                           .preconditioner = preconditioner_kind::ilu,
                           .match = false}) == "sparse LU, in minimum degree order");
  BOOST_TEST(steps_for(a, {.preconditioner = preconditioner_kind::jacobi}) == "CG with Jacobi");
  BOOST_TEST(steps_for(a, {.preconditioner = preconditioner_kind::none}) == "CG");
  BOOST_TEST(steps_for(a, {.fill = 1, .ordering = ordering::reverse_cuthill_mckee}) ==
             "CG with IC(1), in Cuthill-McKee order");
  BOOST_TEST(steps_for(a, {.method = bicgstab, .match = true}) ==
             coloured("BiCGStab with ILU(0), matched"));
  BOOST_TEST(steps_for(a, {.method = lu}) == "dense LU");
  check_throws([&] { solver<float>(ctx, problems::convection3d<float>(2), {.method = cg}); },
               "Hermitian");
  check_throws([&] { solver<float>(ctx, a, {.method = triangular}); }, "needs a triangular matrix");
  check_throws([&] { solver<float>(ctx, a, {.method = lu, .fill = 1}); }, "level of fill");
}

BOOST_AUTO_TEST_CASE(rounding_in_the_assembly_does_not_cost_the_symmetry) {
  if (!device_has<double>()) return;
  const auto skewed = [](double factor) {
    stored_rows<double> rows = rows_of(plate(12, 0));
    for (extent i = 0; i < std::ssize(rows); ++i)
      for (auto& [j, value] : rows[i]) value *= j < i ? factor : 1;
    return to_host_matrix(rows);
  };
  const host_matrix<double> a = skewed(1 + 2 * epsilon<double>);
  BOOST_TEST(steps_for(a).starts_with("sparse Cholesky"));
  BOOST_TEST(steps_for(a, {solver_method::cg}) == coloured("CG with IC(0)"));
  BOOST_TEST(steps_for(a, {solver_method::cholesky}) == "dense Cholesky");
  BOOST_TEST(steps_for(a, {solver_method::direct}).starts_with("sparse Cholesky"));
  BOOST_TEST(steps_for(skewed(1.001)).starts_with("sparse LU"));

  // Its symmetric part alone would leave a residual near 1e-11.
  const host_matrix<double> nearly = skewed(1 + 1e-11);
  const std::vector<double> b = times(nearly, random.vector<double>(144, 0.5, 1.5));
  std::vector<double> x;
  BOOST_TEST(solver<double>(ctx, nearly, {solver_method::cholesky})
                 .solve(b, x, {.relative_tolerance = 1e-14})
                 .ok());
  BOOST_TEST(problems::accuracy_of(nearly, x, b).relative_residual <= 1e-14);
}

BOOST_AUTO_TEST_CASE(a_failure_says_what_was_skipped_and_what_to_try) {
  if (!device_has<double>()) return;
  const host_matrix<double> waves = plate(40, -1.3);
  const auto check_says = [&](const solver_options& options, extent iterations,
                              std::string_view said, std::string_view unsaid) {
    std::vector<double> x;
    const std::string message =
        solver<double>(ctx, waves, options)
            .solve(std::vector(1600, 1.0), x, {.max_iterations = iterations})
            .message();
    BOOST_TEST(message.find(said) != std::string::npos, message);
    BOOST_TEST(message.find(unsaid) == std::string::npos, message);
    BOOST_TEST(message.find("singular") == std::string::npos, message);
  };
  check_says(iterating_first, 3, "Try a higher max_iterations", "stalled");
  check_says({.method = solver_method::bicgstab,
              .preconditioner = preconditioner_kind::ilu,
              .fill = 0,
              .ordering = ordering::natural,
              .match = false},
             300, "stalled", "max_iterations");
  check_says({.memory_limit = 1000000}, 200, "It skipped sparse", "method = direct");
}

// The float nearest to each unknown leaves a residual just within the tolerance.
BOOST_AUTO_TEST_CASE(a_residual_within_rounding_of_the_tolerance_is_recomputed) {
  const host_matrix<float> a = plate<float>(24, 0);
  const std::vector<float> b(a.rows(), 1);
  std::vector<float> x;
  solver<float> s(ctx, a);
  (void)s.solve(b, x, {.relative_tolerance = 1e-12});
  const double least = problems::accuracy_of(a, x, b).relative_residual;
  for (const double factor : {0.1, 0.5, 1.0, 1.5, 3.0}) {
    const solver_report report = s.solve(b, x, {.relative_tolerance = factor * least});
    BOOST_TEST(report.ok(), report.message());
    BOOST_TEST(report.converged() ==
               (problems::accuracy_of(a, x, b).relative_residual <= factor * least));
    if (factor > 1) BOOST_TEST(report.converged(), report.message());
  }
}

BOOST_AUTO_TEST_CASE(device_views_and_a_guess) {
  const stored_rows<float> rows = random_rows<float>(random, 50, 50, 4, true);
  const csr_operand<float, extent> a(ctx, rows, 50, index_base::one);
  const operand<float> dense(ctx, to_table(rows, 50), placing::rows);
  const table b = random_table<float>(random, 50, 1);
  const operand<float> on_b(ctx, b, placing::strided);
  for (solver<float> s : {solver<float>(ctx, a.view), solver<float>(ctx, dense.view())}) {
    const operand<float> x(ctx, table(50, 1), placing::backwards);
    BOOST_TEST(s.solve(on_b.vector(), x.vector()).attempts().size() == 1);
    BOOST_TEST(scaled_residual(to_table(rows, 50), x.read(), b) <= 1e-6);
    BOOST_TEST(s.solve(on_b.vector(), x.vector(), {.use_initial_guess = true}).iterations() == 0);
  }
}

BOOST_AUTO_TEST_CASE(a_singular_system_does_not_pass_as_the_precisions_limit) {
  if (!device_has<double>()) return;
  const host_matrix<double> a = plate(12, 0, true);
  solver<double> s(ctx, a);
  (void)check_solves(s, a);
  std::vector<double> x;
  for (const double inconsistency : {1.0, 1e-6}) {
    std::vector<double> b = times(a, random.vector<double>(a.rows()));
    for (double& value : b) value += inconsistency;
    const solver_report report = s.solve(b, x);
    BOOST_TEST((report.outcome() == solve_outcome::singular), report.message());
  }
}

BOOST_AUTO_TEST_CASE(the_scale_of_the_rows_does_not_decide_what_is_singular) {
  if (!device_has<double>()) return;
  stored_rows<double> rows = rows_of(plate(20, 0, true));
  rows.push_back({{400, 1e8}});
  std::vector<double> b = times(to_host_matrix(rows), random.vector<double>(401));
  b.back() = 0;
  for (double& value : b) value += 3e-7;
  std::vector<double> x;
  BOOST_TEST(!solver<double>(ctx, to_host_matrix(rows)).solve(b, x).ok());

  rows = rows_of(problems::convection3d<double>(6));
  for (std::size_t i = 0; i < rows.size(); i += 2)
    for (auto& entry : rows[i]) entry.second *= 1e14;
  const solver_report scaled =
      solver<double>(ctx, to_host_matrix(rows)).solve(random.vector<double>(216), x);
  BOOST_TEST((scaled.outcome() == solve_outcome::precision_limit), scaled.message());
  BOOST_TEST(scaled.attempts().size() <= (ctx.profile().shape == kernel_shape::gpu ? 3U : 2U));
}

BOOST_AUTO_TEST_CASE(it_does_not_step_up_when_only_the_precision_is_in_the_way) {
  const auto a = problems::poisson3d<float>(30);
  const std::vector<float> b(a.rows(), 1);
  std::vector<float> x;
  const solver_report report = solver<float>(ctx, a).solve(b, x, {.relative_tolerance = 1e-10});
  BOOST_TEST((report.outcome() == solve_outcome::precision_limit), report.message());
  BOOST_TEST(report.attempts().size() == 1);
  BOOST_TEST(problems::accuracy_of(a, x, b).backward_error <= 2 * epsilon<float>);

  // The residual of 1/3 rounds to zero on the device.
  const solver_report third =
      solver<float>(ctx, sparse<float>({{3}})).solve({1}, x, {.relative_tolerance = 1e-12});
  BOOST_TEST(
      (third.outcome() == solve_outcome::precision_limit && third.relative_residual() > 1e-8));
}

BOOST_AUTO_TEST_CASE(progress_cancelling_and_limits) {
  if (!device_has<double>()) return;
  const host_matrix<double> waves = plate(40, -1.3);
  const std::vector<double> b(waves.rows(), 1);
  std::vector<double> x;
  solver<double> s(ctx, waves, iterating_first);
  const solver_report cancelled =
      s.solve(b, x, {.progress = [](const solve_progress& now) { return now.attempt() < 1; }});
  BOOST_TEST((cancelled.outcome() == solve_outcome::cancelled && !cancelled.attempts().empty()));
  BOOST_TEST((s.solve(b, x, {.max_iterations = 2}).outcome() == solve_outcome::iteration_limit));
  BOOST_TEST(s.solve(b, x).converged());
  for (const solve_stage stage : {solve_stage::ordering, solve_stage::factoring}) {
    const auto until = [&](const solve_progress& now) { return now.stage() != stage; };
    BOOST_TEST((solver<double>(ctx, waves).solve(b, x, {.progress = until}).outcome() ==
                solve_outcome::cancelled));
  }

  const extent limit = 1500000;
  const solver_report refused =
      solver<double>(
          ctx, waves,
          {.method = solver_method::direct, .memory_limit = limit, .pivot_threshold = 0.01})
          .solve(b, x);
  BOOST_TEST((refused.outcome() == solve_outcome::memory_limit), refused.message());
  const extent before = calls_so_far().bytes;
  BOOST_TEST(solver<double>(ctx.clone(), plate(40, 0), {.memory_limit = limit / 2})
                 .solve(b, x)
                 .converged());
  BOOST_TEST(calls_so_far().bytes - before <= limit / 2);
  check_throws([&] { solver<double>(ctx, waves, {.memory_limit = 100}); }, "the matrix alone",
               error_code::out_of_memory);
}

BOOST_AUTO_TEST_CASE(bad_input_names_its_cause_and_loses_nothing) {
  check_throws([&] { solver<float>(ctx, sparse<float>({{1, 2}})); },
               "is 1 by 2, but it must be square");
  check_throws(
      [&] { solver<float>(ctx, sparse<float>({{1, 1}, {0, 0}}), {.numbering = index_base::one}); },
      "row 2 is all zeros", error_code::numerical_failure);
  solver<float> s(ctx, sparse<float>({{1, 0}, {0, 1}}));
  std::vector<float> x{7};
  check_throws([&] { (void)s.solve({1, 2, 3}, x); }, "has 3 elements, but the matrix has 2 rows");
  check_throws([&] { (void)s.solve({1, not_a_number<float>()}, x); }, "NaN or infinite in row 1");
  check_throws([&] { (void)s.solve({1, 2}, x, {.use_initial_guess = true}); },
               "the initial guess has 1");
  check_throws([&] { s.refresh(host_matrix<float>::sparse(2, 2, {{0, 0, 1}, {1, 1, 0}})); },
               "row 1 is all zeros", error_code::numerical_failure);
  BOOST_TEST(x == std::vector<float>{7});
  BOOST_TEST(solver<float>(ctx, sparse<float>({{1, 1}, {1, 1}})).solve({0, 0}, x).converged());
  BOOST_TEST((s.solve({0, 0}, x).converged() && x == std::vector<float>{0, 0}));
  BOOST_TEST((solver<float>(ctx, host_matrix<float>()).solve({}, x).converged() && x.empty()));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
