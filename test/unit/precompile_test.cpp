#include "support/sparse.hpp"

namespace clsolve::test {
namespace {

/// Checks that `work` needs no program beyond those of `sets`.
void check_covers(const std::vector<kernel_set>& sets, const precompile_options& options,
                  const std::function<void(const context&)>& work) {
  const context ctx = context::create_default({shared_context().profile()});
  precompile<float>(ctx, sets, options).get();
  const extent built = ctx.statistics().builds();
  work(ctx);
  BOOST_TEST(ctx.statistics().builds() == built);
}

void use_dense(const context& on, random_source& random, kernel_set set, layout order, extent n) {
  buffer<float> values(on, random.vector<float>(n * n));
  buffer<float> columns(on, random.vector<float>(n * 40));
  buffer<float> vector(on, random.vector<float>(n));
  buffer<std::int32_t> swaps(on, n);
  const auto a = values.matrix(n, n, order);
  if (set == kernel_set::lu) (void)lu_factor(on, a, swaps);
  if (set == kernel_set::cholesky) (void)cholesky_factor(on, a.upper());
  for (const auto& b : {columns.matrix(n, 40, order), matrix_view<float>(vector)}) {
    if (set == kernel_set::triangular_solve) triangular_solve(on, a.unit_upper(), b);
    if (set == kernel_set::lu) lu_solve(on, a, swaps, b);
    if (set == kernel_set::cholesky) cholesky_solve(on, a.upper(), b);
  }
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(precompiling, on_device)

BOOST_AUTO_TEST_CASE(dense_operations_then_build_nothing) {
  using enum kernel_set;
  for (const auto& [set, order] : {std::pair{triangular_solve, layout::row_major},
                                   {lu, layout::column_major},
                                   {cholesky, layout::row_major}}) {
    check_covers({set}, {order}, [&, set = set, order = order](const context& on) {
      for (const extent n : {7, 1100}) use_dense(on, random, set, order, n);
    });
  }
}

BOOST_AUTO_TEST_CASE(sparse_operations_then_build_nothing) {
  const std::vector sets{kernel_set::sort_rows, kernel_set::sparse_factors, kernel_set::gmres};
  check_covers(sets, {.index = element_type::int64}, [&](const context& on) {
    const csr_operand<float, std::int64_t> a(on, random_rows<float>(random, 500, 500, 40, true),
                                             500);
    const buffer<float> b(on, random.vector<float>(500));
    buffer<float> x(on, 500);
    sort_rows(on, a.view);
    sparse_triangular_solver<float>(on, a.view.upper()).apply(b, x);
    BOOST_TEST(gmres(on, a.view, ilu<float>(on, a.view), b, x).converged());
  });
}

BOOST_AUTO_TEST_CASE(nor_does_a_product_with_a_very_long_row) {
  check_covers({kernel_set::cg}, {}, [&](const context& on) {
    const extent n = 100000;
    const csr_matrix<float> a(on, host_matrix<float>::dense(1, n, std::vector<float>(n, 1)));
    buffer<float> y(on, 1);
    multiply(on, 1, a.view(), buffer<float>(on, std::vector<float>(n, 1)), 0, y);
    BOOST_TEST(y.read()[0] == n);
  });
}

BOOST_AUTO_TEST_CASE(a_solver_then_builds_nothing) {
  check_covers({kernel_set::solver}, {}, [&](const context& on) {
    const auto convection = problems::convection3d<float>(8);
    const csr_operand<float> on_device(on, rows_of(convection), 512);
    BOOST_TEST(solver<float>(on, on_device.view).size() == 512);
    std::vector<float> x;
    for (const auto& a :
         {problems::poisson3d<float>(8), convection, problems::shuffled_and_scaled(convection)})
      for (const solver_options& options : {solver_options{}, {solver_method::direct}})
        BOOST_TEST(
            !solver<float>(on, a, options).solve(random.vector<float>(512), x).attempts().empty());
  });
}

BOOST_AUTO_TEST_CASE(a_bad_type_is_refused_at_once) {
  check_throws([&] { (void)precompile<int>(ctx, {kernel_set::lu}); }, "scalar types only");
  check_throws([&] { (void)precompile<float>(ctx, {}, {.index = element_type::float32}); },
               "index type");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
