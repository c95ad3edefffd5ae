#include "support/scaled_system.hpp"

// A system with no solution must never end `ok()`, and one that has a solution should.

namespace clsolve::test {
namespace {

template <class T>
T small_integer(random_source& random) {
  const auto part = [&] {
    return static_cast<long double>((1 + random.below(9)) * (2 * random.below(2) - 1));
  };
  return narrow<T>({part(), part()});
}

/// Small integers, with one row a sum of multiples of others. It is exactly singular, and `b` is
/// `miss` away from consistent in that row.
template <class T>
known_system<T> dependent_rows(random_source& random, real_of<T> miss) {
  const extent n = 2 + random.below(random.below(4) == 0 ? 40 : 12);
  known_system<T> s{stored_rows<T>(n), {}, std::vector<T>(n), std::vector<double>(n, 1)};
  const extent most = 1 + random.below(4);
  const bool ones = random.below(2) == 0;
  for (extent i = 0; i < n; ++i) {
    s.rows[i].emplace_back(i, small_integer<T>(random));
    for (extent k = random.below(most + 1); k > 0; --k)
      s.rows[i].emplace_back(random.below(n), small_integer<T>(random));
    s.b.push_back(ones ? T(1) : small_integer<T>(random));
  }
  const extent last = random.below(n);
  const extent first = (last + 1 + random.below(n - 1)) % n;
  // Sharing a column makes it regular in structure.
  s.rows[first].emplace_back(last, small_integer<T>(random));
  s.rows[last].clear();
  s.b[last] = miss;
  for (extent k = 0, count = 1 + random.below(3); k < count; ++k) {
    const extent i = k == 0 ? first : (last + 1 + random.below(n - 1)) % n;
    const T factor = count == 1 ? T(1) : small_integer<T>(random);
    for (const auto& [j, value] : s.rows[i]) s.rows[last].emplace_back(j, factor * value);
    s.b[last] += factor * s.b[i];
  }
  return s;
}

/// Entries that cancel can leave it singular in structure too, which the constructor refuses.
template <class T>
bool is_called_solved(const known_system<T>& s, const solver_options& options) {
  try {
    std::vector<T> x;
    return solver<T>(shared_context(), s.matrix(), options).solve(s.b, x).ok();
  } catch (const error& e) {
    if (e.code() != error_code::numerical_failure) throw;
    return false;
  }
}

constexpr extent box_side = 16;
constexpr extent cells = box_side * box_side;

/// Stokes flow on a staggered grid: two velocities, then the pressure, which is free up to a
/// constant. The load is the gradient of `pressure`.
template <class T>
std::pair<stored_rows<T>, std::vector<T>> closed_box(const std::vector<T>& pressure) {
  stored_rows<T> rows;
  std::vector<T> b;
  for (const extent first : {extent{0}, cells})
    for (auto row : rows_of(plate<T>(box_side, 0))) {
      for (auto& entry : row) entry.first += first;
      rows.push_back(row);
    }
  rows.resize(3 * cells);
  b.resize(rows.size());
  for (extent face = 0; face < 2 * cells; ++face) {
    const extent cell = face % cells;
    const extent step = face < cells ? 1 : box_side;
    if (cell / step % box_side == 0) continue;
    for (const auto& [at, value] :
         {std::pair(cell, narrow<T>(0.3)), {cell - step, narrow<T>(-0.3)}}) {
      rows[face].emplace_back(2 * cells + at, value);
      rows[2 * cells + at].emplace_back(face, value);
      b[face] += value * pressure[at];
    }
  }
  return {rows, b};
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(singular, on_device)

BOOST_AUTO_TEST_CASE_TEMPLATE(no_inconsistent_system_is_called_solved, T, scalars) {
  if (!device_has<T>()) return;
  const bool single = sizeof(real_of<T>) == 4;
  const std::array<solver_options, 4> choices{
      {{}, {.ordering = ordering::natural}, {solver_method::direct}, {solver_method::lu}}};
  for (int k = 0; k < 2000; ++k) {
    known_system<T> s = dependent_rows<T>(random, k % 7 == 0 && !single ? 0x1p-10 : 1);
    const int width = k % 3 * (single ? 8 : 30);
    s.rescale(random_exponents(random, s.size(), width),
              random_exponents(random, s.size(), k % 2 * width));
    BOOST_TEST(!is_called_solved(s, choices.at(random.below(4))), "system " << k);
  }
}

BOOST_AUTO_TEST_CASE(nor_is_an_inconsistent_part_with_a_tiny_b) {
  if (!device_has<double>()) return;
  for (int k = 0; k < 200; ++k) {
    known_system<double> s = with_random_solution(random, plate(3, 1));
    s.append(dependent_rows<double>(random, 1), -40 - k % 50);
    BOOST_TEST(!is_called_solved(s, {}), "system " << k);
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(regular_systems_with_wild_scales_stay_solved, T, scalars) {
  if (!device_has<T>()) return;
  for (int k = 0; k < 200; ++k) {
    const extent n = 2 + random.below(20);
    known_system<T> s{
        random_rows<T>(random, n, n, 4, true), {}, std::vector<T>(n), std::vector<double>(n, 1)};
    for (extent i = n - 1; i > 0; --i) std::swap(s.rows[i], s.rows[random.below(i + 1)]);
    s.b = s.x;
    const int width = sizeof(real_of<T>) == 4 ? 20 : 45;
    s.rescale(random_exponents(random, n, width), random_exponents(random, n, k % 2 * width));
    // This b takes no notice of the scales, so even the rounded solution has a huge residual.
    s.b = random.vector<T>(n);
    BOOST_TEST(is_called_solved(s, {}), "system " << k);
  }
}

BOOST_AUTO_TEST_CASE(consistent_systems_get_their_x) {
  if (!device_has<double>()) return;
  for (const int exponent : {0, 10, 20, 40}) {
    BOOST_TEST_INFO_SCOPE("exponent " << exponent);
    known_system<double> s = with_random_solution(random, plate(30, 0, true));
    std::vector<int> half(s.size());
    std::fill(half.begin(), half.begin() + s.size() / 2, exponent);
    s.rescale(half, half);
    for (const solver_method method : {solver_method::cg, solver_method::direct}) {
      std::vector<double> x;
      const solver_report report = solver<double>(ctx, s.matrix(), {method}).solve(s.b, x);
      // Only a constant is found without being given.
      BOOST_TEST((report.outcome() ==
                  (exponent == 0 ? solve_outcome::converged : solve_outcome::ill_conditioned)),
                 report.message());
      BOOST_TEST(report.relative_residual() <= 1e-8);
    }
  }
}

// The pressure balances the load, so the velocity is zero.
BOOST_AUTO_TEST_CASE_TEMPLATE(a_fluid_at_rest_is_solved, T, scalars) {
  if (!device_has<T>()) return;
  const std::vector<T> pressure = random.vector<T>(cells, 0.5, 1.5);
  const auto [rows, b] = closed_box(pressure);
  for (const solver_options& options : {solver_options{}, {solver_method::direct}}) {
    std::vector<T> x;
    solver<T> s(ctx, to_host_matrix(rows), options);
    const solver_report report = s.solve(b, x);
    BOOST_TEST(report.converged(), report.message());
    const double allowed = sizeof(real_of<T>) == 4 ? 1e-2 : 1e-5;
    for (extent i = 0; i < cells; ++i) {
      BOOST_TEST(std::abs(x[i]) + std::abs(x[cells + i]) <= allowed);
      BOOST_TEST(std::abs(x[2 * cells + i] - x[2 * cells] - pressure[i] + pressure[0]) <= allowed);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_pressure_that_is_held_only_in_small_units_does_not_float) {
  if (!device_has<double>()) return;
  for (const bool by_own_row : {true, false}) {
    auto rows = closed_box(std::vector<double>(cells)).first;
    // The first cell is drained, or its wall is open.
    if (by_own_row) rows[2 * cells].emplace_back(2 * cells, -1);
    if (!by_own_row) rows[0].emplace_back(2 * cells, 0.3);
    if (!by_own_row) rows[2 * cells].emplace_back(0, 0.3);
    known_system<double> s = with_random_solution(random, to_host_matrix(rows));
    std::vector<int> exponents(s.size());
    exponents[by_own_row ? 2 * cells : 0] = -60;
    s.rescale(exponents, std::vector<int>(s.size()));
    std::vector<double> x;
    const solver_report report = solver<double>(ctx, s.matrix()).solve(s.b, x);
    BOOST_TEST((report.ok() && report.nullity() == 0 && s.error_of(x) < 1e-8), report.message());
  }
}

BOOST_AUTO_TEST_CASE(a_krylov_call_tells_a_tiny_mass_from_none_and_clears_its_guess) {
  for (const double mass : {0x1p-16, 0.0}) {
    const auto a = plate<float>(16, mass, true);
    std::vector<float> right(256, mass > 0 ? 1 : 0);
    for (extent i = 0; i < 256; ++i) right[i] += i % 2 == 0 ? 1 : -1;
    const csr_matrix<float> on_device(ctx, a);
    const buffer<float> b(ctx, times(a, right));
    buffer<float> x(ctx, std::vector<float>(256, 5));
    const solve_report report =
        cg(ctx, on_device, jacobi<float>(ctx, on_device), b, x, {.use_initial_guess = true});
    BOOST_TEST((report.ok() && report.nullity() == (mass > 0 ? 0 : 1)), report.message());
    BOOST_TEST(problems::largest(problems::difference(x.read(), right)) < 2e-2);
  }
}

BOOST_AUTO_TEST_CASE(a_flow_into_a_closed_box_is_not) {
  if (!device_has<double>()) return;
  for (const double penalty : {1.0, 1e8, 1e30}) {
    auto [rows, b] = closed_box(random.vector<double>(cells, 0.5, 1.5));
    // Face 0 is in the wall.
    rows[0] = {{0, penalty}};
    b[0] = penalty;
    rows[2 * cells].emplace_back(0, 0.3);
    for (const solver_options& options : {solver_options{}, {solver_method::direct}})
      BOOST_TEST(!is_called_solved<double>({rows, b, {}, {}}, options), "penalty " << penalty);
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
