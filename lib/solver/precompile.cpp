#include <clsolve/amg.hpp>
#include <clsolve/dense.hpp>
#include <clsolve/precompile.hpp>
#include <clsolve/solver.hpp>

#include "codegen/blas_families.hpp"
#include "codegen/lapack_families.hpp"
#include "codegen/member_families.hpp"
#include "codegen/sparse_families.hpp"
#include "core/fail.hpp"
#include "runtime/transfer.hpp"
#include "solver/system_matrix.hpp"

// Programs are built by using them on small problems. That finds just the ones which the profile
// and the layout call for, and also satisfies drivers that compile a kernel at its first launch.

namespace clsolve::detail {
namespace {

/// Five points on a square grid: positive definite, with fill, and with a few levels.
template <class T>
host_matrix<T> sample_grid(std::int32_t side) {
  std::vector<triplet<T>> entries;
  for (std::int32_t i = 0; i < side * side; ++i) {
    entries.push_back({i, i, T(5)});
    for (const std::int32_t j : {i - 1, i - side})
      if (j >= 0) entries.insert(entries.end(), {{i, j, T(-1)}, {j, i, T(-1)}});
  }
  return host_matrix<T>::sparse(extent{side} * side, extent{side} * side, entries);
}

device_array upload_as(executor& exec, element_type index, const std::vector<std::int32_t>& list) {
  if (index != element_type::int64) return {exec, index, std::ssize(list), list.data()};
  return {exec, index, std::ssize(list), std::vector<extent>(list.begin(), list.end()).data()};
}

/// Runs `work` with a parameter that steers small problems to the programs of large ones. It must
/// not change any program's text.
void with_tuning(const context& ctx, const tunable& row, extent value,
                 const std::function<void(const context&)>& work) {
  context_options options = ctx.executor().options();
  row.set_in(options.profile.emplace(ctx.profile()), value);
  const context steered = context::wrap(ctx.queue(), options);
  work(steered);
  steered.finish();
}

/// The GPU shape has a program for each height of panel, and another beyond the last.
template <class T>
void rehearse_panels(const context& ctx) {
  for (const panel_tiles& t : panel_tiles_for(ctx.executor().target(element_type_of<T>()))) {
    buffer<T> column(ctx, std::vector(to_size(t.height() + 1), T(1)));
    buffer<std::int32_t> swap(ctx, 1);
    clsolve::lu_factor(ctx, column.matrix(column.size(), 1, layout::column_major), swap)
        .require_ok();
  }
}

/// Past one diagonal block, so that the updates run too.
extent rehearsed_order(const context& ctx) {
  return std::max({ctx.profile().diagonal_block, ctx.profile().vector_block, 64}) + 16;
}

template <class T>
void rehearse_dense(const context& ctx, kernel_set set, layout order) {
  const extent n = rehearsed_order(ctx);
  std::vector<T> identity(to_size(n * n));
  for (extent i = 0; i < n; ++i) identity[to_size(i * (n + 1))] = 1;
  buffer<T> a_values(ctx, identity);
  buffer<T> b_values(ctx, identity);
  buffer<std::int32_t> swaps(ctx, n);
  const matrix_view<T> a = a_values.matrix(n, n, order);
  if (set == kernel_set::lu) {
    // A thin matrix is factored by halving.
    clsolve::lu_factor(ctx, a.block(0, 0, n, n / 12), swaps.view().segment(0, n / 12)).require_ok();
    clsolve::lu_factor(ctx, a, swaps).require_ok();
  }
  for (const triangular_view<T>& part : {a.lower(), a.upper()}) {
    if (set == kernel_set::cholesky) clsolve::cholesky_factor(ctx, part).require_ok();
    for (const matrix_view<T>& b :
         {b_values.matrix(n, 16, order), matrix_view<T>(b_values.view().segment(0, n))}) {
      if (set == kernel_set::triangular_solve) clsolve::triangular_solve(ctx, part, b);
      if (set == kernel_set::lu) clsolve::lu_solve(ctx, a, swaps, b);
      if (set == kernel_set::cholesky) clsolve::cholesky_solve(ctx, part, b);
    }
  }
}

template <class T>
void rehearse_each_size(const context& ctx, kernel_set set, layout order) {
  const auto rehearse_on = [&](const context& on) { rehearse_dense<T>(on, set, order); };
  if (ctx.profile().shape == kernel_shape::cpu) {
    // The kernels for small matrices then take nothing, a solve's products, and the whole solve.
    const double solve = std::cbrt(16 * std::pow(static_cast<double>(rehearsed_order(ctx)), 2));
    for (const double limit : {1.0, 0.8 * solve, 1.2 * solve})
      with_tuning(ctx, member_order, static_cast<extent>(limit), rehearse_on);
    return;
  }
  for (const extent least : {gemm_least_groups.range.least, gemm_least_groups.range.most})
    with_tuning(ctx, gemm_least_groups, least, rehearse_on);
  if (set == kernel_set::lu) rehearse_panels<T>(ctx);
}

template <class T>
void rehearse_sparse(const context& ctx, kernel_set set, element_type index) {
  const host_matrix<T> grid = sample_grid<T>(12);
  const device_array offsets = upload_as(ctx.executor(), index, grid.offsets());
  const device_array columns = upload_as(ctx.executor(), index, grid.columns());
  buffer<T> values(ctx, grid.values());
  const csr_view<T> a(checked(ctx.executor(), {grid.rows(), grid.cols(), offsets.ref(),
                                               columns.ref(), values.view().ref()}));
  const buffer<T> b(ctx, std::vector<T>(to_size(grid.rows()), T(1)));
  buffer<T> x(ctx, grid.rows());
  const auto none = linear_operator<T>::identity(grid.rows());
  if (set == kernel_set::sort_rows) clsolve::sort_rows(ctx, a);
  if (set == kernel_set::cg) (void)clsolve::cg(ctx, a, none, b, x);
  if (set == kernel_set::bicgstab) (void)clsolve::bicgstab(ctx, a, none, b, x);
  if (set == kernel_set::gmres) (void)clsolve::gmres(ctx, a, none, b, x);
  if (set == kernel_set::minres) (void)clsolve::minres(ctx, a, none, b, x);
  if (set == kernel_set::amg) {
    amg<T> levels(ctx, a, {.coarsest_size = 4});
    levels.refresh(values);
    levels.apply(b, x);
    return levels.status().require_ok();
  }
  if (set == kernel_set::sort_rows) return;
  if (set == kernel_set::solver) solver<T>(ctx, grid).refresh(a);
  if (set == kernel_set::solver || set == kernel_set::sparse_factors)
    with_tuning(ctx, analysis_least_rows, 1, [&](const context& on) { (void)ilu<T>(on, a); });
  if (set != kernel_set::sparse_factors) {
    // A matrix that claims a very long row gets the product's other program.
    csr_ref skewed = a.ref();
    skewed.longest_row = max_index;
    return clsolve::multiply(ctx, 1, csr_view<T>(skewed), b, 0, x);
  }
  // Without fill the rows are short, and with it they are long.
  for (const int fill : {0, complete_fill}) ic<T>(ctx, a, {.fill = fill}).apply(b, x);
  const jacobi<T> diagonal(ctx, a);
  diagonal.status().require_ok();
}

template <class T>
void rehearse_solver(const context& ctx) {
  const host_matrix<T> grid = sample_grid<T>(12);
  std::vector<T> x;
  for (const solver_options& options :
       {solver_options{solver_method::cg}, solver_options{solver_method::bicgstab},
        solver_options{.method = solver_method::gmres, .match = true},
        solver_options{solver_method::direct},
        solver_options{.preconditioner = preconditioner_kind::amg,
                       .multigrid = {.coarsest_size = 4}}})
    (void)solver<T>(ctx, grid, options).solve(std::vector<T>(to_size(grid.rows()), T(1)), x);
  // With no diagonal, pivots must be sought.
  std::vector<triplet<T>> hollow;
  grid.for_each([&](extent i, extent j, const T& value) {
    if (i != j)
      hollow.push_back({static_cast<std::int32_t>(i), static_cast<std::int32_t>(j), value});
  });
  (void)direct_factors<T>(direct_analysis<T>(
      ctx, host_matrix<T>::sparse(grid.rows(), grid.cols(), hollow), {.match = false}));
}

template <class T>
void rehearse(const context& ctx, kernel_set set, const precompile_options& options) {
  switch (set) {
    case kernel_set::triangular_solve:
    case kernel_set::lu:
    case kernel_set::cholesky: return rehearse_each_size<T>(ctx, set, options.order);
    case kernel_set::solver: rehearse_solver<T>(ctx); [[fallthrough]];
    default: return rehearse_sparse<T>(ctx, set, options.index);
  }
}

}  // namespace

std::future<void> precompile(const context& ctx, element_type scalar, std::vector<kernel_set> sets,
                             const precompile_options& options) {
  require(is_scalar(scalar), "kernels are built for scalar types only");
  require(!is_scalar(options.index), "the index type must be int32, uint32 or int64");
  constexpr std::array by_type{rehearse<float>, rehearse<double>, rehearse<std::complex<float>>,
                               rehearse<std::complex<double>>};
  const auto run = by_type.at(static_cast<std::size_t>(scalar));
  return std::async(std::launch::async, [=, own = ctx.clone(), sets = std::move(sets)] {
    for (const kernel_set set : sets) run(own, set, options);
    own.finish();
    own.release_workspace();
  });
}

}  // namespace clsolve::detail
