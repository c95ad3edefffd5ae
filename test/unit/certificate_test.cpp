#include "support/meshes.hpp"
#include "support/scaled_system.hpp"

#include <clsolve/dense_solve.hpp>
#include <clsolve/mixed.hpp>
#include <clsolve/options.hpp>
#include <clsolve/qr.hpp>

// What the verdict promises, against solutions that are known exactly.

namespace clsolve::test {
namespace {

/// Whole numbers, which with coefficients of few bits give an exact b.
template <class T>
known_system<T> with_whole_solution(random_source& random, const host_matrix<T>& a) {
  known_system<T> s = with_random_solution(random, a);
  for (T& value : s.x) value = narrow<T>({1.0L + random.below(4), 1.0L * random.below(3)});
  s.b = times(a, s.x);
  return s;
}

template <class T>
double error_against(const std::vector<T>& x, const std::vector<T>& right) {
  return static_cast<double>(problems::largest(problems::difference(x, right)) /
                             problems::largest(right));
}

/// Its condition number is about 0.4 n^2, or with `twice` the square of that.
template <class T>
host_matrix<T> second_differences(std::int32_t n, bool twice) {
  const std::vector<double> row =
      twice ? std::vector<double>{6, -4, 1} : std::vector<double>{2, -1};
  std::vector<triplet<T>> entries;
  for (std::int32_t i = 0; i < n; ++i)
    for (std::int32_t j = std::max(i - 2, 0); j < std::min(i + 3, n); ++j)
      if (std::abs(i - j) < std::ssize(row))
        entries.push_back({i, j, narrow<T>(row[std::abs(i - j)])});
  return host_matrix<T>::sparse(n, n, entries);
}

/// Hilbert's matrix in whole numbers.
std::vector<double> hilbert(extent rows, extent cols) {
  extent multiple = 1;
  for (extent k = 1; k < rows + cols; ++k) multiple = std::lcm(multiple, k);
  std::vector<double> values;
  for (extent j = 0; j < cols; ++j)
    for (extent i = 0; i < rows; ++i) {
      const extent entry = multiple / (i + j + 1);
      values.push_back(static_cast<double>(entry));
    }
  return values;
}

constexpr layout by_columns = layout::column_major;

}  // namespace

BOOST_FIXTURE_TEST_SUITE(certificate, on_device)

BOOST_AUTO_TEST_CASE_TEMPLATE(factors_reach_the_last_digit_up_to_a_tenth_of_singular, T, scalars) {
  if (!device_has<T>()) return;
  const bool single = sizeof(real_of<T>) == 4;
  for (const std::int32_t n : {100, single ? 1400 : 7000}) {
    const known_system<T> s = with_whole_solution(random, second_differences<T>(n, !single));
    std::vector<T> x;
    const solver_report report =
        solver<T>(ctx, s.matrix()).solve(s.b, x, {.relative_tolerance = epsilon<T>});
    BOOST_TEST((report.ok() && report.attempts().size() == 1), report.message());
    BOOST_TEST(error_against(x, s.x) < 10 * epsilon<T>);
  }
}

BOOST_AUTO_TEST_CASE(an_m_matrix_gets_a_bound_that_holds) {
  if (!device_has<double>()) return;
  const auto weak_wall = [](extent x, extent, bool along_x) {
    return along_x && x == 15 ? 0x1p-20 : 1.0;
  };
  const auto s = with_whole_solution(random, diffusion(30, 1, weak_wall).matrix<double>());
  for (const double sign : {1, -1})
    for (const solver_options& options : {solver_options{},
                                          {solver_method::bicgstab},
                                          {.preconditioner = preconditioner_kind::amg}})
      for (const double tolerance : {1e-4, 1e-10}) {
        const auto a = diffusion(30, 1, weak_wall).matrix<double>(sign);
        std::vector<double> x;
        const solver_report report =
            solver<double>(ctx, a, options)
                .solve(times(a, s.x), x, {.relative_tolerance = tolerance});
        BOOST_TEST_INFO_SCOPE(report.message());
        BOOST_TEST(report.error_bound().value_or(-1) >= error_against(x, s.x));
        BOOST_TEST(report.message().find("proven") != std::string::npos);
      }
  const auto faint = diffusion(30, 1, weak_wall).matrix<double>(0x1p-1000);
  std::vector<double> y;
  const solver_report near_underflow =
      solver<double>(ctx, faint, {solver_method::cg}).solve(times(faint, s.x), y);
  BOOST_TEST(near_underflow.error_bound().value_or(HUGE_VAL) >= error_against(y, s.x));
  // It has the signs, but a negative eigenvalue.
  const auto wave = with_whole_solution(random, plate(10, -0.5));
  std::vector<double> x;
  const solver_report report = solver<double>(ctx, wave.matrix()).solve(wave.b, x);
  BOOST_TEST((report.ok() && !report.error_bound()));
}

BOOST_AUTO_TEST_CASE(a_good_guess_saves_iterations_and_a_stale_one_is_seen) {
  if (!device_has<double>()) return;
  const auto s = with_whole_solution(random, plate(80, 0.25));
  solver<double> made(ctx, s.matrix(), {solver_method::cg});
  const auto iterations = [&](std::optional<bool> componentwise) {
    std::vector<double> x = s.x;
    for (extent i = 0; i < s.size(); ++i) x[i] += 1e-4 * std::sin(0.01 * static_cast<double>(i));
    const solver_report report =
        made.solve(s.b, x, {.use_initial_guess = true, .componentwise = componentwise});
    BOOST_TEST(report.converged());
    return report.iterations();
  };
  BOOST_TEST(iterations(std::nullopt) <= iterations(false) * 13 / 10);

  const auto close = host_matrix<double>::dense(2, 2, {1, 1, 1, 1 + 0x1p-30});
  for (const solver_options& options :
       {solver_options{}, {solver_method::cg}, {solver_method::gmres}}) {
    std::vector<double> x{2, 0};
    BOOST_TEST(solver<double>(ctx, close, options)
                   .solve({2, 2 + 0x1p-30}, x, {.use_initial_guess = true})
                   .ok());
    BOOST_TEST(error_against(x, {1, 1}) <= 1e-5);
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(the_transpose_and_the_adjoint_come_from_the_same_solver, T, scalars) {
  if (!device_has<T>()) return;
  stored_rows<T> rows = rows_of(plate<T>(12, 1, false, 0.5));
  for (auto& row : rows) row.front().second *= narrow<T>({1, 0.25});
  const known_system<T> s = with_whole_solution(random, to_host_matrix(rows));
  for (const solver_options& options : {solver_options{},
                                        {solver_method::lu},
                                        {solver_method::bicgstab},
                                        {.method = solver_method::gmres,
                                         .ordering = ordering::reverse_cuthill_mckee,
                                         .match = true},
                                        {.preconditioner = preconditioner_kind::amg}}) {
    solver<T> made(ctx, s.matrix(), options);
    for (const operation op : {operation::plain, operation::transposed, operation::adjoint}) {
      std::vector<T> b(s.size());
      s.matrix().for_each([&](extent i, extent j, T value) {
        if (op == operation::adjoint) value = narrow<T>(std::conj(number(value)));
        op == operation::plain ? b[i] += value * s.x[j] : b[j] += value * s.x[i];
      });
      std::vector<T> x;
      const solver_report report = oriented(made, op).solve(b, x);
      BOOST_TEST(report.ok(), report.message());
      BOOST_TEST(error_against(x, s.x) <= (sizeof(real_of<T>) == 4 ? 1e-3 : 1e-6));
      BOOST_TEST((op == operation::plain ||
                  report.attempts().front().rationale() == "it solved the last system"));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_refresh_may_lose_entries_but_not_gain_them) {
  const auto full = host_matrix<float>::sparse(2, 2, {{0, 0, 2}, {0, 1, 1}, {1, 0, 1}, {1, 1, 4}});
  const auto diagonal = host_matrix<float>::sparse(2, 2, {{0, 0, 2}, {1, 1, 4}});
  solver<float> made(ctx, full);
  std::vector<float> x;
  made.refresh(diagonal);
  BOOST_TEST((made.solve({2, 8}, x).ok() && x == std::vector<float>{1, 2}));
  const csr_matrix<float> on_device(ctx, full);
  made.refresh(on_device.view());
  BOOST_TEST(made.matrix().values() == full.values());
  check_throws([&] { solver<float>(ctx, diagonal).refresh(full); }, "gained entry (0, 1)");
}

BOOST_AUTO_TEST_CASE(an_option_has_its_effect_or_is_named) {
  if (!device_has<double>()) return;
  const auto s = with_whole_solution(random, plate(12, 0));
  std::vector<double> x;
  const solver_report in_single =
      solver<double>(ctx, s.matrix(), {.method = solver_method::direct, .single_precision = true})
          .solve(s.b, x);
  BOOST_TEST(in_single.attempts().back().description().find("single precision") !=
             std::string::npos);
  BOOST_TEST((in_single.unused_options().empty() && error_against(x, s.x) < 1e-14));

  // One unknown to a node leaves no rigid bodies to make of these.
  solver_options options{.preconditioner = preconditioner_kind::amg, .pivot_threshold = 0.1};
  options.multigrid.coordinates = host_matrix<double>::dense(144, 2, random.vector<double>(288));
  const solver_report hinted = solver<double>(ctx, s.matrix(), options).solve(s.b, x);
  BOOST_TEST(hinted.unused_options() ==
             (std::vector<std::string>{"coordinates", "pivot_threshold"}));
  BOOST_TEST(hinted.message().ends_with("no use for coordinates, pivot_threshold"));
}

BOOST_AUTO_TEST_CASE(each_member_of_a_batch_has_its_own_verdict) {
  if (!device_has<double>()) return;
  // Rows of unequal size, a matrix that is singular as typed, and one that is so exactly.
  buffer<double> a(ctx, {1, 1, 1e20, 1, 0.1, 0.3, 0.7, 2.1, 1, 2, 2, 4});
  const buffer<double> b(ctx, {1e20, 2, 0.8, 2.4, 1, 0});
  buffer<double> x(ctx, 6);
  const dense_report report = dense_solve(ctx, a.matrix(2, 2, by_columns).batched(3, 4),
                                          b.matrix(2, 1, by_columns).batched(3, 2),
                                          x.matrix(2, 1, by_columns).batched(3, 2));
  BOOST_TEST(
      (report.outcome(0) == solve_outcome::converged && x.read()[0] == 1 && x.read()[1] == 1));
  BOOST_TEST((report.outcome(1) == solve_outcome::ill_conditioned ||
              report.outcome(1) == solve_outcome::singular));
  BOOST_TEST((report.outcome(2) == solve_outcome::singular && !report.ok()));
  BOOST_TEST(report.message().starts_with("member "));
  BOOST_TEST(mixed_solve(ctx, a.matrix(2, 2, by_columns), b.matrix(2, 1, by_columns),
                         x.matrix(2, 1, by_columns))
                 .ok());
  BOOST_TEST(std::abs(x.read()[0] - 1) + std::abs(x.read()[1] - 1) < 1e-14);
}

BOOST_AUTO_TEST_CASE(least_squares_is_refined_where_qr_alone_is_in_doubt) {
  if (!device_has<double>()) return;
  const auto error_of_fit = [&](extent rows, extent cols, const std::vector<double>& values) {
    const std::vector<double> ones(cols, 1);
    buffer<double> a(ctx, values);
    buffer<double> b(ctx, times(host_matrix<double>::dense(rows, cols, values), ones));
    buffer<double> x(ctx, cols);
    const least_squares_report report =
        least_squares(ctx, a.matrix(rows, cols, by_columns), b.matrix(rows, 1, by_columns),
                      x.matrix(cols, 1, by_columns));
    BOOST_TEST((report.ok() && report.rank() == cols && a.read() == values), report.message());
    return error_against(x.read(), ones);
  };
  // A residual of 1e14 is at right angles to both columns.
  buffer<double> line(ctx, {1, 1, 1, 0, 1, 2});
  buffer<double> data(ctx, {1 + 1e14, 2 - 2e14, 3 + 1e14});
  buffer<double> fit(ctx, 2);
  BOOST_TEST(least_squares(ctx, line.matrix(3, 2, by_columns), data.matrix(3, 1, by_columns),
                           fit.matrix(2, 1, by_columns))
                 .ok());
  BOOST_TEST(error_against(fit.read(), {1, 1}) < 1e-5);
  // Powell and Reid's weighted rows.
  for (const double w : {1e10, 1e13, 1e17})
    BOOST_TEST(error_of_fit(4, 3, {0, w, w, 0, 2, w, 0, 1, 1, 0, w, 1}) <= 1e-5);
  BOOST_TEST(error_of_fit(13, 10, hilbert(13, 10)) <= 1e-14);
}

BOOST_AUTO_TEST_CASE(every_option_is_set_by_each_of_its_names) {
  for (const option_description& option : list_options()) {
    std::vector<std::string> names = option.other_names();
    names.emplace_back(option.name());
    for (const std::string& name : names) {
      named_options options;
      if (option.form() == option_form::matrix) {
        options.set_matrix(name, host_matrix<double>());
      } else if (option.form() == option_form::flag) {
        options.set(name, "True ");
        check_throws([&] { options.set(name, "perhaps"); }, option.name());
      }
    }
  }
  named_options options;
  for (const auto& [text, bytes] :
       {std::pair("7", extent{7}), {"2k", 2048}, {"3MB", 3 << 20}, {" 1GiB", 1 << 30}}) {
    options.set("memory_limit", text);
    BOOST_TEST(options.solver.memory_limit.value_or(0) == bytes);
  }
  check_throws([&] { options.set("memory_limit", "99999999T"); }, "too large");
  options.set("factorization", "ic0");
  BOOST_TEST((options.preconditioner == "ic" && options.solver.fill == 0));
  options.set("preconditioner", "cholesky");
  options.set("method", "gmres");
  BOOST_TEST((options.for_solver().method == solver_method::direct));
  options.set("boost", "0.1");
  check_throws([&] { options.for_solver(); }, "pivot_boost");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
