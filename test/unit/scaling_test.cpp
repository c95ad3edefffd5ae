#include "support/scaled_system.hpp"

// The solver's x must be right in every unknown, whatever the units.

namespace clsolve::test {
namespace {

template <class T>
constexpr bool is_single = sizeof(real_of<T>) == 4;
/// Single precision's default tolerance is a thousand times double's.
template <class T>
constexpr double allowed_error = is_single<T> ? 1e-2 : 1e-5;
/// The binary exponent of the widest scales.
template <class T>
constexpr int widest = is_single<T> ? 24 : 66;

/// These systems are so small that they would be factored. With any choice made, it iterates first.
const solver_options iterating_first{.ordering = ordering::natural};
/// Within one field, a faint part is right on its own scale only on request.
const krylov_options row_by_row{.componentwise = true};

template <class T>
solver_report check_right(const known_system<T>& s, const solver_options& options,
                          const krylov_options& of_solve = {}) {
  std::vector<T> x;
  const solver_report report =
      solver<T>(shared_context(), s.matrix(), options).solve(s.b, x, of_solve);
  BOOST_TEST(report.ok(), report.message());
  BOOST_TEST(s.error_of(x) <= allowed_error<T>);
  return report;
}

/// With no options, and then iterating. Gives the report of that.
template <class T>
solver_report check_right(const known_system<T>& s) {
  (void)check_right(s, {});
  return check_right(s, iterating_first);
}

enum class scaled { rows, unknowns, both, alike, inversely };
constexpr std::array scalings{scaled::rows, scaled::unknowns, scaled::both, scaled::alike,
                              scaled::inversely};

template <class T>
known_system<T> in_other_units(known_system<T> s, scaled way, std::vector<int> one,
                               std::vector<int> other) {
  const std::vector<int> none(one.size());
  if (way == scaled::alike) other = one;
  if (way == scaled::inversely) std::ranges::transform(one, other.begin(), std::negate());
  s.rescale(way == scaled::unknowns ? none : one, way == scaled::rows ? none : other);
  return s;
}

/// Two plates that pull on each other at every point.
template <class T>
host_matrix<T> coupled_plates(std::int32_t side, double coupling, double back) {
  stored_rows<T> rows = rows_of(plate<T>(side, 100));
  const extent n = std::ssize(rows);
  for (auto row : rows_of(plate<T>(side, 0.2))) {
    const extent i = std::ssize(rows) - n;
    for (auto& entry : row) entry.first += n;
    row.emplace_back(i, narrow<T>(-coupling));
    rows[i].emplace_back(i + n, narrow<T>(-back));
    rows.push_back(row);
  }
  return to_host_matrix(rows);
}

/// Along this chain a load's effect halves at each step. Elimination adds only positive terms, so
/// it gets every unknown right to its own scale.
known_system<double> chain_with(const std::function<double(double)>& load) {
  constexpr extent n = 600;
  known_system<double> s{stored_rows<double>(n), {}, {}, {}};
  std::vector<double> pivots(n, 2.5);
  for (extent i = 0; i < n; ++i) {
    for (extent j = std::max<extent>(i - 1, 0); j < std::min(i + 2, n); ++j)
      s.rows[i].emplace_back(j, i == j ? 2.5 : -1);
    s.b.push_back(load(static_cast<double>(i)));
    s.x.push_back(s.b[i] + (i > 0 ? s.x[i - 1] / pivots[i - 1] : 0));
    if (i > 0) pivots[i] -= 1 / pivots[i - 1];
  }
  for (extent i = n - 1; i >= 0; --i) s.x[i] = (s.x[i] + (i + 1 < n ? s.x[i + 1] : 0)) / pivots[i];
  s.units = s.x;
  return s;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(scaling, on_device)

BOOST_AUTO_TEST_CASE_TEMPLATE(penalties_of_any_weight, T, scalars) {
  if (!device_has<T>()) return;
  for (const double penalty : {1e7, 1e9, 1e12, 1e20, 1e30}) {
    BOOST_TEST_INFO_SCOPE("penalty " << penalty);
    const known_system<T> s = held_by_penalty<T>(is_single<T> ? 16 : 40, penalty);
    (void)check_right(s);
    for (const auto method : {solver_method::cg, solver_method::bicgstab, solver_method::gmres})
      (void)check_right(s, {method});
  }
}

BOOST_AUTO_TEST_CASE(mild_penalties_leave_no_gap) {
  if (!device_has<double>()) return;
  for (double penalty = 1; penalty < 1e8; penalty *= 4) {
    BOOST_TEST_INFO_SCOPE("penalty " << penalty);
    // The line from 1 to 2 goes on past each side for 1 / penalty of a step.
    constexpr std::int32_t side = 60;
    known_system<double> s = held_by_penalty<double>(side, penalty);
    for (extent i = 0; i < s.size(); ++i) {
      s.x[i] = 1 + (static_cast<double>(i % side) + 1 / penalty) / (side - 1 + 2 / penalty);
      if (i % side == 0 || i % side == side - 1) s.b[i] += penalty;
    }
    (void)check_right(s);
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(fields_in_different_units, T, scalars) {
  if (!device_has<T>()) return;
  for (const auto& [coupling, back] : {std::pair(0.1, 0.1), {0.1, 0}, {0, 0.1}, {1e-4, 1e-4}}) {
    const auto s = with_random_solution(random, coupled_plates<T>(20, coupling, back));
    for (const int exponent : {-widest<T>, -widest<T> / 4, widest<T> / 2, widest<T>}) {
      std::vector<int> second(s.size());
      std::fill(second.begin() + s.size() / 2, second.end(), exponent);
      for (const scaled way : scalings) {
        BOOST_TEST_INFO_SCOPE(coupling << ' ' << exponent << ' ' << static_cast<int>(way));
        (void)check_right(in_other_units(s, way, second, second));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(each_row_and_unknown_in_its_own_units, T, scalars) {
  if (!device_has<T>()) return;
  for (const auto& s :
       {with_random_solution(random, plate<T>(20, 0.1)),
        with_random_solution(random, plate<T>(20, 0.1, false, 0.3)), held_by_penalty<T>(12, 1e9)}) {
    for (const int width : {widest<T> / 8, widest<T> / 2, widest<T>}) {
      for (const scaled way : scalings) {
        BOOST_TEST_INFO_SCOPE(s.size() << ' ' << width << ' ' << static_cast<int>(way));
        (void)check_right(in_other_units(s, way, random_exponents(random, s.size(), width),
                                         random_exponents(random, s.size(), width)));
        std::vector<int> graded(s.size());
        for (extent i = 0; i < s.size(); ++i) graded[i] = static_cast<int>(width * i / s.size());
        // Neighbours are in like units, so this is one field.
        const known_system<T> field =
            in_other_units(s, way, graded, {graded.rbegin(), graded.rend()});
        (void)check_right(field, {});
        (void)check_right(field, iterating_first, row_by_row);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(parts_of_b_of_very_different_sizes, T, scalars) {
  if (!device_has<T>()) return;
  for (const double drift : {0.0, 0.3}) {
    for (const int step : {widest<T> / 6, widest<T> / 2, widest<T>}) {
      BOOST_TEST_INFO_SCOPE(drift << ' ' << step);
      // The largest part is the easiest, so the iteration ends before the others have begun.
      known_system<T> s = with_random_solution(random, plate<T>(10, 1000));
      s.append(with_random_solution(random, plate<T>(20, 0.05, false, drift)), -step);
      s.append(held_by_penalty<T>(12, 1e8), -2 * step);
      s.append(with_random_solution(random, plate<T>(3, 0)), -3 * step);
      (void)check_right(s);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_small_part_of_b_within_one_field) {
  if (!device_has<double>()) return;
  for (const double ratio : {1e4, 1e7, 1e10, 1e14}) {
    BOOST_TEST_INFO_SCOPE("ratio " << ratio);
    constexpr extent side = 60;
    known_system<double> s = with_random_solution(random, plate(side, 4));
    for (extent i = 0; i < s.size(); ++i) {
      // The large part's own error spreads, falling to a sixth from line to line.
      s.units[i] = std::max(1.0, ratio * std::pow(0.25, std::max<extent>(i / side - 10, 0)));
      if (i / side < 10) s.x[i] *= ratio;
    }
    s.b = times(s.matrix(), s.x);
    (void)check_right(s, {});
    (void)check_right(s, iterating_first, row_by_row);
  }
}

BOOST_AUTO_TEST_CASE(a_staircase_of_loads_needs_no_second_method) {
  if (!device_has<double>()) return;
  constexpr extent width = 20;
  constexpr extent n = 300 * width;
  known_system<double> s{stored_rows<double>(n), {}, {}, {}};
  for (extent i = 0; i < n; ++i) {
    s.rows[i].emplace_back(i, 4);
    for (const extent j : {i - width, i - 1, i + 1, i + width})
      if (j >= 0 && j < n && (j / width == i / width || j % width == i % width))
        s.rows[i].emplace_back(j, -1);
    const extent step = i / 1000;
    s.b.push_back(std::pow(1e3, 5 - step));
  }
  BOOST_TEST(solver<double>(ctx, s.matrix(), {solver_method::direct}).solve(s.b, s.x).converged());
  s.units = s.x;
  BOOST_TEST(check_right(s, {solver_method::cg}, row_by_row).attempts().size() == 1);
}

BOOST_AUTO_TEST_CASE(a_faint_source_or_background_is_not_taken_for_a_tail) {
  if (!device_has<double>()) return;
  const solver_options weak{.preconditioner = preconditioner_kind::jacobi};
  for (const double peak : {1e14, 1e50})
    (void)check_right(chain_with([&](double i) { return 1 + peak * std::exp(-i * i / 400); }), weak,
                      row_by_row);
  (void)check_right(chain_with([](double i) { return std::pow(1e3, 5 - std::floor(i / 100)); }),
                    weak, row_by_row);

  known_system<double> points =
      chain_with([](double i) { return (i == 50 ? 1e20 : 0) + (i == 500 ? 1 : 0); });
  for (extent i = 0; i < points.size(); ++i) points.units[i] = i < 300 ? 1e20 : 1;
  (void)check_right(points, weak, row_by_row);

  // Another field's fading b must not fill the gap in this one's.
  known_system<double> two = chain_with([](double i) { return i < 100 ? 1e20 : 1; });
  known_system<double> fading = chain_with([](double i) { return std::exp(-i / 2); });
  fading.units.assign(fading.size(), 1);
  two.append(fading, 0);
  (void)check_right(two, weak, row_by_row);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(small_systems_with_zeros_in_x_and_wild_scales, T, scalars) {
  if (!device_has<T>()) return;
  for (int k = 0; k < 150; ++k) {
    BOOST_TEST_INFO_SCOPE("system " << k);
    const extent n = 2 + random.below(30);
    // Multiples of 1/64 times small integers are exact, so b has exact zeros too.
    known_system<T> s{
        random_rows<T>(random, n, n, 1 + random.below(n), true), {}, {}, std::vector<double>(n, 1)};
    for (extent i = n - 1; i > 0; --i) std::swap(s.rows[i], s.rows[random.below(i + 1)]);
    for (extent i = 0; i < n; ++i) {
      const extent value = random.below(2 + k % 3) / 2 + k % 2;
      s.x.push_back(narrow<T>(value));
    }
    s.b = times(s.matrix(), s.x);
    const int width = k % 5 * widest<T> / 4;
    s.rescale(random_exponents(random, n, width), random_exponents(random, n, width));
    (void)(k % 4 == 0 ? check_right(s, {solver_method::lu}) : check_right(s));
  }
}

BOOST_AUTO_TEST_CASE(well_scaled_systems_take_no_more_iterations) {
  if (!device_has<double>()) return;
  for (const auto& a : {problems::poisson3d<double>(24), problems::convection3d<double>(24)}) {
    std::vector<double> point(a.rows());
    point[a.rows() / 3] = 1;
    solver<double> s(ctx, a, {.fill = 0});
    std::vector<double> x;
    for (const auto& b : {std::vector<double>(a.rows(), 1), point, random.vector<double>(a.rows()),
                          times(a, random.vector<double>(a.rows(), 0.5, 1.5))}) {
      const extent plain = s.solve(b, x, {.componentwise = false}).iterations();
      BOOST_TEST(s.solve(b, x).iterations() <= plain + 2);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_tail_of_hundreds_of_digits_is_not_chased) {
  if (!device_has<double>()) return;
  // An iteration in multicolour order reaches less far.
  for (const auto& [order, times] : {std::pair{ordering::natural, 2}, {ordering::multicolour, 3}}) {
    solver<double> s(ctx, plate(150, 20), {.ordering = order});
    std::vector<double> x(s.size());
    x[0] = 1;
    for (int step = 0; step < 5; ++step) {
      const std::vector<double> b = x;
      const extent plain = s.solve(b, x, {.componentwise = false}).iterations();
      const solver_report report = s.solve(b, x);
      BOOST_TEST(report.converged());
      BOOST_TEST(report.iterations() <= (step == 0 ? plain : times * plain + 2));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_guess_that_only_meets_the_norm_is_not_taken_as_solved) {
  if (!device_has<double>()) return;
  const known_system<double> system = held_by_penalty<double>(20, 1e20);
  solver<double> s(ctx, system.matrix(), iterating_first);
  std::vector<double> x;
  BOOST_TEST(s.solve(system.b, x, {.componentwise = false}).converged());
  BOOST_TEST(system.error_of(x) > 0.5);

  const solver_report cut = s.solve(system.b, x, {.max_iterations = 2, .use_initial_guess = true});
  BOOST_TEST((cut.outcome() == solve_outcome::iteration_limit), cut.message());
  BOOST_TEST(cut.message().find("no correct digit") != std::string::npos, cut.message());
  BOOST_TEST(s.solve(system.b, x, {.use_initial_guess = true}).converged());
  BOOST_TEST(system.error_of(x) <= 1e-5);
}

// Its multipliers are pinned only by a regularisation of 1e-8, as in an interior-point method.
BOOST_AUTO_TEST_CASE(a_quasi_definite_system_is_factored_without_matching) {
  if (!device_has<double>()) return;
  stored_rows<double> rows = rows_of(plate(15, 0.1));
  const extent n = std::ssize(rows);
  for (extent k = 0; k < n / 2; ++k) {
    rows.push_back({{n + k, -1e-8}});
    for (const extent j : {2 * k, random.below(n)}) {
      rows.back().emplace_back(j, 1);
      rows[j].emplace_back(n + k, 1);
    }
  }
  const solver_report report =
      check_right(with_random_solution(random, to_host_matrix(rows)), {solver_method::direct});
  BOOST_TEST(!report.attempts().back().matched());
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
