#include "support/scaled_system.hpp"

// The forms in which a solver takes its matrix, new values and right-hand sides.

namespace clsolve::test {
namespace {

using complex_float = std::complex<float>;

template <class T>
std::vector<T> column_of(const host_matrix<T>& a, extent j) {
  return {a.values().begin() + j * a.rows(), a.values().begin() + (j + 1) * a.rows()};
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(solver_input, on_device)

BOOST_AUTO_TEST_CASE(compressed_columns_and_triangles) {
  const std::vector<std::int64_t> offsets{1, 4, 5};
  const std::vector<std::int64_t> indices{2, 1, 1, 2};
  const std::vector<complex_float> values{{0, 1}, 1, 2, 5};
  compressed_arrays<complex_float, std::int64_t> a{2,
                                                   2,
                                                   4,
                                                   offsets.data(),
                                                   indices.data(),
                                                   values.data(),
                                                   layout::column_major,
                                                   given_entries::all,
                                                   index_base::one};
  const auto entries = [&] {
    return host_matrix<complex_float>::compressed(a).to_dense().values();
  };
  BOOST_TEST((entries() == std::vector<complex_float>{3, {0, 1}, 0, 5}));
  a.given = given_entries::symmetric_triangle;
  BOOST_TEST((entries() == std::vector<complex_float>{3, {0, 1}, {0, 1}, 5}));
  a.order = layout::row_major;
  a.given = given_entries::hermitian_triangle;
  BOOST_TEST((entries() == std::vector<complex_float>{3, {0, -1}, {0, 1}, 5}));

  solver<complex_float> s(ctx, a);
  const std::vector<complex_float> later{{0, 2}, 3, 1, 9};
  std::vector<complex_float> x;
  for (const bool from_device : {false, true}) {
    s.refresh_values(values);
    from_device ? s.refresh_values(buffer<complex_float>(ctx, later)) : s.refresh_values(later);
    BOOST_TEST(s.solve({{4, 2}, {9, -2}}, x).converged());
    BOOST_TEST(std::abs(x[0] - 1.0F) + std::abs(x[1] - 1.0F) < 1e-5F);
  }
  check_throws([&] { s.refresh_values(later.data(), 3); },
               "3 new values, but the matrix was given with 4");
}

BOOST_AUTO_TEST_CASE(shuffled_equations_of_a_mesh_are_iterated_on_without_an_ordering) {
  const auto a = problems::shuffled_and_scaled(problems::convection3d<double>(40));
  bool ordered = false;
  const auto watch = [&](const solve_progress& now) {
    ordered = ordered || now.stage() == solve_stage::ordering;
    return now.stage() != solve_stage::iterating;
  };
  std::vector<double> x;
  const solver_report report =
      solver<double>(ctx, a).solve(std::vector<double>(a.rows(), 1), x, {.progress = watch});
  BOOST_TEST(!ordered);
  BOOST_TEST(report.attempts().front().matched());
}

BOOST_AUTO_TEST_CASE(bad_arrays_name_their_fault) {
  std::vector<std::uint32_t> offsets{0, 2, 4};
  std::vector<std::uint32_t> indices{0, 1, 0, 1};
  const std::vector<float> values(4, 1);
  const compressed_arrays<float, std::uint32_t> good{
      2, 2, 4, offsets.data(), indices.data(), values.data(), layout::column_major};
  const auto check = [&](auto change, std::string_view part) {
    auto a = good;
    change(a);
    check_throws([&] { host_matrix<float>::compressed(a); }, part);
  };
  check([](auto& a) { a.given = given_entries::symmetric_triangle; },
        "entry (0, 1) is in the other");
  check([](auto& a) { a.base = index_base::one; }, "column 1 starts at offset 0");
  check([](auto& a) { a.entries = 3; }, "column 1 runs from offset 2 to 4");
  check([](auto& a) { a.rows = 1; }, "column 0 has an entry in row 1");
  check([](auto& a) { a.values = nullptr; }, "null pointer");
  check([](auto& a) { a.cols = -1; }, "cannot be 2 by -1");
  BOOST_TEST(host_matrix<float>::compressed(compressed_arrays<float>{}).rows() == 0);
}

BOOST_AUTO_TEST_CASE(values_alone_come_in_the_order_of_any_first_matrix) {
  const stored_rows<float> rows = random_rows<float>(random, 40, 40, 4, true);
  const csr_operand<float, extent> unsorted(ctx, rows, 40, index_base::one);
  const auto known = with_random_solution(random, to_host_matrix(rows));
  std::vector<float> as_given;
  for (const auto& row : rows)
    for (const auto& entry : row) as_given.push_back(entry.second);
  const host_matrix<float> dense = known.matrix().to_dense();
  for (auto [s, values] : {std::pair{solver<float>(ctx, unsorted.view), as_given},
                           {solver<float>(ctx, known.matrix()), known.matrix().values()},
                           {solver<float>(ctx, dense), dense.values()}}) {
    for (const bool from_device : {false, true}) {
      for (float& value : values) value *= 2;
      from_device ? s.refresh_values(buffer<float>(ctx, values)) : s.refresh_values(values);
      std::vector<float> x;
      BOOST_TEST(s.solve(known.b, x).converged());
      for (float& value : x) value *= from_device ? 4 : 2;
      BOOST_TEST(known.error_of(x) < 1e-4);
    }
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(many_columns_with_each_kind_of_method, T, scalars) {
  if (!device_has<T>()) return;
  constexpr extent count = 36;
  const host_matrix<T> a = plate<T>(8, 0.5);
  std::vector<known_system<T>> systems;
  std::vector<T> all;
  for (extent j = 0; j < count; ++j) {
    systems.push_back(with_random_solution(random, a));
    if (j == 3) systems[j].b = systems[j].x = std::vector<T>(64);
    all.insert(all.end(), systems[j].b.begin(), systems[j].b.end());
  }
  const auto b = host_matrix<T>::dense(64, count, all);
  for (const solver_options& options :
       {solver_options{}, {solver_method::cg}, {solver_method::lu}}) {
    solver<T> s(ctx, a, options);
    host_matrix<T> x;
    const std::vector<solver_report> reports = s.solve_columns(b, x);
    BOOST_TEST_REQUIRE(std::ssize(reports) == count);
    for (extent j = 0; j < count; ++j) {
      BOOST_TEST(reports[j].converged());
      BOOST_TEST(systems[j].error_of(column_of(x, j)) <=
                 10 * reports[j].forward_error().value_or(-1));
      BOOST_TEST(reports[j].forward_error().value_or(1) < (sizeof(real_of<T>) == 4 ? 1e-3 : 1e-6));
    }
    BOOST_TEST(s.solve_columns(b, x, {.use_initial_guess = true}).back().iterations() == 0);
  }
}

// The zeros of a unit vector are noise after one solve, so only those columns are refined.
BOOST_AUTO_TEST_CASE(a_few_columns_that_need_refinement_return_to_their_places) {
  if (!device_has<double>()) return;
  const host_matrix<double> a = problems::convection3d<double>(6);
  const extent n = a.rows();
  constexpr extent count = 40;
  std::vector<double> known;
  std::vector<double> b;
  for (extent j = 0; j < count; ++j) {
    std::vector<double> column = random.vector<double>(n, 1, 2);
    for (extent i = 0; i < n && j % 13 == 5; ++i) column[i] = i == j ? 1 : 0;
    std::ranges::copy(column, std::back_inserter(known));
    std::ranges::copy(problems::product(a, column), std::back_inserter(b));
  }
  host_matrix<double> x;
  for (const solver_report& report : solver<double>(ctx, a, {solver_method::direct})
                                         .solve_columns(host_matrix<double>::dense(n, count, b), x))
    BOOST_TEST(report.ok(), report.message());
  BOOST_TEST(problems::largest(problems::difference(x.values(), known)) <= 1e-12);
}

BOOST_AUTO_TEST_CASE(columns_on_the_device_in_place_and_cancelled) {
  const stored_rows<float> rows = random_rows<float>(random, 30, 30, 4, true);
  solver<float> s(ctx, to_host_matrix(rows));
  const table b = random_table<float>(random, 30, 5);
  const operand<float> x(ctx, b, placing::rows);
  BOOST_TEST(s.solve_columns(x.view(), x.view()).back().converged());
  BOOST_TEST(scaled_residual(to_table(rows, 30), x.read(), b) <= 1e-6);

  std::vector<float> values(90, 1);
  host_matrix<float> y;
  const auto reports =
      s.solve_columns(host_matrix<float>::dense(30, 3, values), y,
                      {.progress = [](const solve_progress& now) { return now.column() == 0; }});
  BOOST_TEST((reports.at(0).converged() && reports.at(2).outcome() == solve_outcome::cancelled));
  values[64] = HUGE_VALF;
  check_throws([&] { (void)s.solve_columns(host_matrix<float>::dense(30, 3, values), y); },
               "in row 4 of column 2");
  check_throws([&] { (void)s.solve_columns(x.view(), x.view().block(0, 0, 30, 2)); },
               "has 2 columns");
  BOOST_TEST(s.solve_columns(host_matrix<float>::dense(30, 0, {}), y).empty());
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
