#include "support/driver_calls.hpp"
#include "support/meshes.hpp"

#include "problems/residual.hpp"

namespace clsolve::test {
namespace {

constexpr std::array orderings{ordering::natural, ordering::reverse_cuthill_mckee,
                               ordering::minimum_degree, ordering::multicolour};

/// Checks that `m` solves the system `a` for several columns at once, and for one in place.
template <class T>
void check_solves(const context& ctx, random_source& random, const any_preconditioner<T>& m,
                  const table& a) {
  const table x = random_table<T>(random, a.rows(), 3);
  const operand<T> b(ctx, product(a, x), placing::rows);
  const operand<T> solved(ctx, table(a.rows(), 3));
  m.apply(b.view(), solved.view());
  BOOST_TEST(b.is_unchanged());
  m.apply(b.view().column(0));
  const table all = solved.read();
  const table first = b.read();
  long double worst = 0;
  for (extent i = 0; i < a.rows(); ++i) {
    worst = std::max(worst, std::abs(first(i, 0) - x(i, 0)));
    for (extent j = 0; j < 3; ++j) worst = std::max(worst, std::abs(all(i, j) - x(i, j)));
  }
  BOOST_TEST(worst <= 64 * epsilon<T>);
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(preconditioners, on_device)

BOOST_AUTO_TEST_CASE_TEMPLATE(complete_factors_solve_in_any_order, T, scalars) {
  if (!device_has<T>()) return;
  const extent n = sized(60, 12);
  for (const ordering order : orderings) {
    if (tiny() && order != orderings.at(1 + type_number<T> % 2)) continue;
    for (const bool hermitian : {false, true}) {
      BOOST_TEST_CONTEXT("ordering " << static_cast<int>(order) << ", hermitian " << hermitian) {
        const auto rows =
            hermitian ? random_hermitian<T>(random, n, 4) : random_rows<T>(random, n, n, 4, true);
        const csr_operand<T, index_for<T>> a(ctx, rows, n, base_for<T>);
        const auto m =
            make_preconditioner(ctx, hermitian ? "cholesky" : "lu", a.view, {.ordering = order});
        BOOST_TEST(m.status().ok());
        check_solves(ctx, random, m, to_table(rows, n));
        check_solves(ctx, random, m.transposed(), to_table(rows, n).apply(operation::transposed));
        check_solves(ctx, random, m.adjoint(), to_table(rows, n).apply(operation::adjoint));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(cholesky_reads_only_the_lower_triangle_in_any_order, T, scalars) {
  if (!device_has<T>()) return;
  const extent n = sized(60, 12);
  const stored_rows<T> whole = random_hermitian<T>(random, n, 4);
  stored_rows<T> lower = whole;
  stored_rows<T> spoilt = whole;
  for (extent i = 0; i < n; ++i) {
    std::erase_if(lower[i], [&](const auto& entry) { return entry.first > i; });
    for (auto& [column, value] : spoilt[i]) value = column > i ? T(NAN) : value;
  }
  for (const stored_rows<T>& rows : {lower, spoilt}) {
    const csr_operand<T, index_for<T>> a(ctx, rows, n);
    auto m = make_preconditioner(ctx, "cholesky", a.view);
    check_solves(ctx, random, m, to_table(whole, n));
    m.refresh(a.view.values());
    check_solves(ctx, random, m, to_table(whole, n));
  }
}

BOOST_AUTO_TEST_CASE(a_memory_limit_covers_the_ordering_too) {
  const csr_matrix<float> a(ctx, problems::poisson3d<float>(sized(8, 3)));
  preconditioner_options options{.ordering = ordering::reverse_cuthill_mckee};
  const extent needed = make_preconditioner(ctx, "ilu", a, options).bytes();
  options.memory_limit = needed - 1;
  check_throws([&] { make_preconditioner(ctx, "ilu", a, options); }, " bytes",
               error_code::out_of_memory);
}

// A view or an operator of a temporary would dangle.
static_assert(!std::is_convertible_v<csr_matrix<float>, csr_view<const float>>);
static_assert(!std::is_constructible_v<linear_operator<float>, csr_matrix<float>>);

BOOST_AUTO_TEST_CASE(a_copy_of_an_operator_has_its_own_callback) {
  const auto shared = std::make_shared<int>();
  const linear_operator<float> first(1, [shared](auto&&...) {});
  const std::vector copies(2, first);
  BOOST_TEST(shared.use_count() == 4);
}

BOOST_AUTO_TEST_CASE(new_values_come_in_the_callers_order_and_need_no_memory) {
  const extent n = sized(60, 12);
  stored_rows<float> rows = random_rows<float>(random, n, n, 4, true);
  auto m = make_preconditioner(ctx, "lu", csr_operand<float>(ctx, rows, n).view);
  const auto transpose = m.transposed();
  for (extent i = 0; i < n; ++i)
    for (auto& [column, value] : rows[i]) value *= column == i ? 2.0F : -0.5F;
  const csr_operand<float> later(ctx, rows, n);

  const extent buffers = calls_so_far().buffers;
  m.refresh(later.values);
  BOOST_TEST(calls_so_far().buffers == buffers);
  check_solves(ctx, random, m, to_table(rows, n));
  check_solves(ctx, random, transpose, to_table(rows, n).apply(operation::transposed));
  check_throws([&] { m.refresh(later.values.view().segment(0, 3)); }, "but there are 3 values");
}

BOOST_AUTO_TEST_CASE(a_bad_pivot_is_named_in_the_callers_numbering) {
  // Row 2 is coupled to nothing, and the orderings move the others, a star, round it.
  const csr_operand<float> a(ctx,
                             {{{0, 9}, {1, 1}, {3, 1}, {4, 1}},
                              {{0, 1}, {1, 9}},
                              {{2, 0}},
                              {{0, 1}, {3, 9}},
                              {{0, 1}, {4, 9}}},
                             5);
  for (const ordering order : orderings) {
    const pivot_status status =
        make_preconditioner(ctx, "lu", a.view, {.ordering = order}).status();
    BOOST_TEST((status.fault() == pivot_fault::zero_pivot && status.row() == 2), status.message());
    const auto boosted = make_preconditioner(
        ctx, "ilu", a.view, {.ordering = order, .pivot_tolerance = 0.8, .pivot_boost = 1});
    BOOST_TEST(boosted.boosted_pivots() == 1);
  }
}

BOOST_AUTO_TEST_CASE(each_listed_name_preconditions_a_solve) {
  const auto grid = problems::poisson3d<float>(sized(8, 3));
  const csr_matrix<float> a(ctx, grid);
  const std::vector<float> b = random.vector<float>(grid.rows());
  std::map<std::string, extent> iterations;
  for (const preconditioner_description& kind : list_preconditioners()) {
    const auto m = make_preconditioner(ctx, kind.name(), a);
    buffer<float> x(ctx, grid.rows());
    iterations[kind.name()] = cg(ctx, a, m, buffer<float>(ctx, b), x).iterations();
    BOOST_TEST(problems::accuracy_of(grid, x.read(), b).relative_residual <= 1e-5, kind.name());
    // Multigrid inverts a small matrix outright.
    const bool inverted =
        grid.rows() <= amg_options().coarsest_size &&
        (kind.kind() == preconditioner_kind::amg || kind.kind() == preconditioner_kind::schur);
    BOOST_TEST((iterations[kind.name()] == 1) == (kind.is_complete() || inverted), kind.name());
  }
  BOOST_TEST(iterations.at("ic") == iterations.at("ilu"));
  BOOST_TEST(iterations.at("ic") < iterations.at("none"));
}

BOOST_AUTO_TEST_CASE(bytes_and_work_are_those_of_the_factors) {
  const auto grid = problems::poisson3d<float>(sized(8, 3));
  const csr_matrix<float> a(ctx, grid);
  const auto none = make_preconditioner(ctx, "none", a);
  const auto diagonal = make_preconditioner(ctx, "jacobi", a);
  const extent before = calls_so_far().bytes;
  const auto incomplete = make_preconditioner(ctx, "ilu", a);
  BOOST_TEST((calls_so_far().bytes == 0 || calls_so_far().bytes - before == incomplete.bytes()));
  BOOST_TEST((none.bytes() == 0 && none.work() == 0));
  BOOST_TEST(diagonal.work() == static_cast<double>(a.rows()));
  BOOST_TEST(incomplete.work() == static_cast<double>(a.entries()));
  BOOST_TEST(make_preconditioner(ctx, "lu", a).work() > incomplete.work());
}

BOOST_AUTO_TEST_CASE(an_owned_matrix_takes_any_host_matrix_and_new_values) {
  csr_matrix<float> a(ctx, host_matrix<float>::dense(2, 3, {1, 0, 0, 2, 3, 0}));
  BOOST_TEST((a.rows() == 2 && a.cols() == 3 && a.entries() == 3));
  const buffer<float> x(ctx, {1, 10, 100});
  buffer<float> y(ctx, 2);
  multiply(ctx, 1, a.view(), x, 0, y);
  BOOST_TEST(y.read() == (std::vector<float>{301, 20}));

  csr_matrix<float> moved = std::move(a);
  moved.write_values({4, 5, 6});
  multiply(ctx, 1, moved.view(), x, 0, y);
  BOOST_TEST(y.read() == (std::vector<float>{504, 60}));
  check_throws([&] { moved.write_values({1}); }, "cannot write 1 values");
}

BOOST_AUTO_TEST_CASE(misuse_is_refused_and_an_empty_matrix_is_not) {
  const csr_matrix<float> wide(ctx, host_matrix<float>::dense(1, 2, {1, 1}));
  const csr_matrix<float> empty(ctx, host_matrix<float>());
  check_throws([&] { make_preconditioner(ctx, "ILU0", empty); }, "the names are: none jacobi ilu");
  for (const preconditioner_description& kind : list_preconditioners()) {
    check_throws([&] { make_preconditioner(ctx, kind.name(), wide); }, "must be square");
    const auto m = make_preconditioner(ctx, kind.name(), empty);
    BOOST_TEST((m.size() == 0 && m.status().ok()));
  }
  const csr_matrix<float> a(ctx, problems::poisson3d<float>(3));
  for (const preconditioner_description& kind : list_preconditioners())
    check_throws([&] { make_preconditioner(ctx, kind.name(), a).refresh(wide.view().values()); },
                 "but there are 2 values");
  for (const char* name : {"jacobi", "ic", "lu"})
    check_throws([&] { make_preconditioner(ctx, name, a, {.memory_limit = 100}); }, " 100",
                 error_code::out_of_memory);
}

BOOST_AUTO_TEST_CASE(single_precision_factors_hold_values_of_any_size) {
  if (!device_has<double>()) return;
  const extent side = sized(50, 3);
  const extent n = side * side;
  const host_matrix<double> grid = diffusion(side, 1).matrix<double>();
  const csr_matrix<double> plain(ctx, grid);
  ilu<double> single(ctx, plain, {.single_precision = true});
  ilu<double> full(ctx, plain);
  // Rows of any size fit the copy. Neighbouring columns that far apart do not, so it is not used.
  for (const bool by_column : {false, true}) {
    std::vector<double> scales(n);
    for (extent i = 0; i < n; ++i) scales[i] = i % 2 == 0 ? 1e-100 : 1e100;
    std::vector<double> values;
    grid.for_each(
        [&](extent i, extent j, double v) { values.push_back(v * scales[by_column ? j : i]); });
    const buffer<double> on_device(ctx, values);
    const auto solution = [&](ilu<double>& m) {
      m.refresh(on_device);
      BOOST_TEST(m.status().ok());
      buffer<double> x(ctx, by_column ? std::vector<double>(n, 1) : scales);
      m.apply(x);
      return x.read();
    };
    const std::vector<double> exact = solution(full);
    const std::vector<double> rounded = solution(single);
    BOOST_TEST((rounded == exact) == by_column);
    BOOST_TEST(std::ranges::equal(rounded, exact,
                                  [](double a, double b) { return std::abs(a / b - 1) < 1e-5; }));
  }
}

BOOST_AUTO_TEST_CASE(single_precision_factors_with_far_columns_and_complex_values) {
  using complex = std::complex<double>;
  if (tiny() || !device_has<complex>()) return;
  mesh_system<complex> s(ctx, random, to_host_matrix(random_hermitian<complex>(random, 70000, 4)));
  const solve_report full = cg(ctx, s.a, ic<complex>(ctx, s.a), s.b, s.x);
  const solve_report single =
      cg(ctx, s.a, ic<complex>(ctx, s.a, {.single_precision = true}), s.b, s.x);
  BOOST_TEST((single.converged() && single.iterations() == full.iterations()));
  BOOST_TEST(s.error() <= 1e-5);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
