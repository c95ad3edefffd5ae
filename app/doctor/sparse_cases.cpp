#include <clsolve/clsolve.hpp>

#include "doctor/host.hpp"
#include "problems/krylov_methods.hpp"

namespace clsolve::doctor {
namespace {

constexpr std::int32_t side = 7;
constexpr extent grid_rows = extent{side} * side * side;

/// A grid whose diagonal dominates, so that a Krylov method gains a digit every few iterations.
template <class T>
host_matrix<T> easy_grid(bool is_symmetric) {
  return problems::seven_point<T>(side, T(-0.5), is_symmetric ? T(-0.5) : T(-0.25));
}

/// Has `solve(A, b, x)` find a known x.
template <class T, class Solve>
comparison finds_x(const context& ctx, const host_matrix<T>& a, Solve solve) {
  const std::vector<T> known = random_values<T>(a.rows());
  const csr_matrix<T> on_a(ctx, a);
  const buffer<T> b(ctx, times(a, known));
  buffer<T> x(ctx, a.rows());
  solve(on_a.view(), b, x);
  return compare(x.read(), known);
}

/// `make(A)` must be A's exact inverse. A Krylov method would hide a fault in it.
template <class T, class Make>
comparison inverts(const context& ctx, const host_matrix<T>& a, Make make) {
  return finds_x(ctx, a, [&](const auto& on_a, const auto& b, auto& x) { make(on_a).apply(b, x); });
}

/// Has `apply(A, x, y)` form A X for so many columns.
template <class T, class Apply>
comparison multiplies(const context& ctx, const host_matrix<T>& a, extent columns, Apply apply) {
  const std::vector<T> x = random_values<T>(a.cols() * columns);
  const csr_matrix<T> on_a(ctx, a);
  const buffer<T> on_x(ctx, x);
  buffer<T> y(ctx, a.rows() * columns);
  apply(on_a.view(), on_x, y);
  return compare(y.read(), times(a, x));
}

template <class T>
comparison check_a_pattern(const context& ctx) {
  const host_matrix<T> a = easy_grid<T>(false);
  const buffer<std::int32_t> offsets(ctx, a.offsets());
  const buffer<T> values(ctx, a.values());
  buffer<std::int32_t> columns(ctx, a.columns());
  const auto view = csr_view<const T>::wrap(ctx, a.rows(), a.cols(), offsets, columns, values);
  const bool was_sorted = has_sorted_rows(ctx, view);
  columns.write_part(a.offsets()[200], {grid_rows - 1});
  return compare(std::vector<extent>{view.entries(), was_sorted, has_sorted_rows(ctx, view)},
                 std::vector<extent>{std::ssize(a.values()), true, false}, 0);
}

template <class T>
comparison multiply_vector(const context& ctx) {
  return multiplies(ctx, easy_grid<T>(false), 1,
                    [&](const auto& a, const auto& x, auto& y) { multiply(ctx, 1, a, x, 0, y); });
}

template <class T>
comparison multiply_columns(const context& ctx) {
  return multiplies(ctx, easy_grid<T>(false), 5, [&](const auto& a, const auto& x, auto& y) {
    spmm(ctx, 1, a, x.matrix(grid_rows, 5, layout::column_major), 0,
         y.matrix(grid_rows, 5, layout::column_major));
  });
}

/// The rows have every length up to 100, and start in reverse order.
template <class T>
comparison sort_reversed_rows(const context& ctx) {
  const host_matrix<T> a = banded<T>(100, 100, 0).to_sparse();
  std::vector<std::int32_t> columns = a.columns();
  std::vector<T> values = a.values();
  for (auto row = a.offsets().begin(); row + 1 != a.offsets().end(); ++row) {
    std::reverse(columns.begin() + row[0], columns.begin() + row[1]);
    std::reverse(values.begin() + row[0], values.begin() + row[1]);
  }
  buffer<std::int32_t> offsets(ctx, a.offsets());
  buffer<std::int32_t> on_columns(ctx, columns);
  buffer<T> on_values(ctx, values);
  sort_rows(ctx, csr_view<T>::wrap(ctx, 100, 100, offsets, on_columns, on_values));
  const comparison keys = compare(on_columns.read(), a.columns(), 0);
  return keys.holds() ? compare(on_values.read(), a.values(), 0) : keys;
}

template <class T>
comparison solve_lower(const context& ctx) {
  return inverts(ctx, problems::seven_point<T>(side, T(-1), T(0)),
                 [&](const auto& a) { return sparse_triangular_solver<T>(ctx, a.lower()); });
}

template <class T>
comparison transpose_twice(const context& ctx) {
  const host_matrix<T> a = banded<T>(200, 3, 9);
  const csr_matrix<T> mirrored(ctx, transposed(a));
  return multiplies(ctx, a, 1, [&](const auto& /*a*/, const auto& x, auto& y) {
    const csr_matrix<T> back = csr_matrix<T>::transpose_of(ctx, mirrored);
    multiply(ctx, 1, back.view(), x, 0, y);
  });
}

template <class T>
comparison square(const context& ctx) {
  // Scattered columns collide in a hash table, as a band's do not.
  const auto a = dense_from<T>(
      200, 200, [](extent /*i*/, extent /*j*/, double r) { return std::abs(r) > 0.95 ? r : 0; });
  const csr_matrix<T> root(ctx, a);
  return multiplies(ctx, host_matrix<T>::dense(200, 200, times(a, a.values())), 1,
                    [&](const auto& /*a*/, const auto& x, auto& y) {
                      const csr_matrix<T> product = csr_matrix<T>::product_of(ctx, root, root);
                      multiply(ctx, 1, product.view(), x, 0, y);
                    });
}

/// The factors of a full band have no fill, so they are exact.
template <class T>
comparison factor_band(const context& ctx, const char* name,
                       const preconditioner_options& options) {
  return inverts(ctx, banded<T>(120, 4, 4),
                 [&](const auto& a) { return make_preconditioner(ctx, name, a, options); });
}

template <class T>
comparison multiply_blocks(const context& ctx) {
  return multiplies(ctx, banded<T>(120, 4, 4), 1, [&](const auto& a, const auto& x, auto& y) {
    const bsr_matrix<T> blocks(ctx, a, 3);
    multiply(ctx, 1, blocks.view(), x, 0, y);
  });
}

/// The limit leaves a faulty method no room to make up for it by restarting.
template <class T>
krylov_options to_rounding() {
  return {.relative_tolerance = rounding_bound<T> / 10, .max_iterations = 30};
}

template <class T, class Method>
comparison iterate(const context& ctx, Method method, bool is_symmetric) {
  return finds_x(ctx, easy_grid<T>(is_symmetric), [&](const auto& a, const auto& b, auto& x) {
    (void)method(ctx, a, linear_operator<T>::identity(grid_rows), b, x, to_rounding<T>());
  });
}

/// The solver judges each row by its size |A| |x|, so wrong sizes make it refuse a right x.
template <class T>
comparison judge_rows_of_a_dense_matrix(const context& ctx) {
  constexpr extent n = 100;
  const host_matrix<T> a = banded<T>(n, n, n);
  // Where b is zero, a row's size is that of its terms alone.
  std::vector<T> b(n);
  b[0] = 1;
  std::vector<T> x;
  if (!solver<T>(ctx, a).solve(b, x).converged()) return {HUGE_VAL, rounding_bound<T>};
  return compare(times(a, x), b);
}

/// Cycles alone, with the host's residuals. Smoothing with no coarse levels would leave a tenth of
/// the error.
template <class T>
comparison cycle_on(const context& ctx, const host_matrix<T>& a) {
  const csr_matrix<T> on_a(ctx, a);
  const amg<T> m(ctx, on_a, {.coarsest_size = 50});
  const std::vector<T> known(static_cast<std::size_t>(a.rows()), 1);
  std::vector<T> x(known.size());
  for (int round = 0; round < 15; ++round) {
    buffer<T> step(ctx, times(a, problems::difference(known, x)));
    m.apply(step);
    std::ranges::transform(x, step.read(), x.begin(), std::plus());
  }
  return compare(x, known, 1e-3);
}

template <class T>
comparison cycle(const context& ctx) {
  return cycle_on(ctx, problems::poisson2d<T>(40));
}

/// Two coupled fields in biquadratic elements, one field after the other. Springs hold one side.
template <class T>
comparison cycle_on_quadratics(const context& ctx) {
  constexpr int cells = 12;
  constexpr int across = 2 * cells + 1;
  constexpr int nodes = across * across;
  constexpr std::array<T, 9> stiffness{7, -8, 1, -8, 16, -8, 1, -8, 7};
  constexpr std::array<T, 9> mass{4, 2, -1, 2, 16, 2, -1, 2, 4};
  std::vector<triplet<T>> entries;
  for (int cell = 0; cell < cells * cells; ++cell) {
    const int corner = 2 * (cell % cells + cell / cells * across);
    for (int pair = 0; pair < 81; ++pair) {
      const auto [y, x] = std::div(pair, 9);
      const int i = corner + x / 3 + y / 3 * across;
      const int j = corner + x % 3 + y % 3 * across;
      const T value = stiffness.begin()[x] * mass.begin()[y] +
                      mass.begin()[x] * stiffness.begin()[y] + T(i == j && i < across ? 100 : 0);
      entries.insert(entries.end(), {{i, j, 4 * value},
                                     {i + nodes, j, value},
                                     {i, j + nodes, value},
                                     {i + nodes, j + nodes, 4 * value}});
    }
  }
  return cycle_on(ctx, host_matrix<T>::sparse(extent{2} * nodes, extent{2} * nodes, entries));
}

template <class T>
comparison factor_fronts(const context& ctx) {
  return inverts(ctx, easy_grid<T>(false), [&](const auto& a) {
    return direct_factors<T>(direct_analysis<T>(ctx, a, {.kind = factorization::lu}));
  });
}

/// The complement on one unknown is the reciprocal of that entry of the inverse.
template <class T>
comparison invert_two_ways(const context& ctx) {
  const host_matrix<T> a = easy_grid<T>(false);
  buffer<T> diagonal(ctx, grid_rows);
  (void)direct_factors<T>(direct_analysis<T>(ctx, a)).inverse_diagonal(diagonal);
  buffer<T> complement(ctx, 1);
  (void)schur_complement<T>(ctx, a, {0}).copy_to(complement);
  return compare(std::vector{diagonal.read()[0] * complement.read()[0]}, std::vector{T(1)});
}

/// With each row two places down and no matching, most planned pivots are zero. The strictest
/// threshold keeps the error as small as in the other cases.
template <class T>
comparison search_for_pivots(const context& ctx) {
  const host_matrix<T> grid = easy_grid<T>(false);
  std::vector<triplet<T>> entries;
  grid.for_each([&](extent i, extent j, T value) {
    entries.push_back(
        {static_cast<std::int32_t>((i + 2) % grid.rows()), static_cast<std::int32_t>(j), value});
  });
  return inverts(ctx, host_matrix<T>::sparse(grid.rows(), grid.cols(), entries),
                 [&](const auto& a) {
                   return direct_factors<T>(
                       direct_analysis<T>(ctx, a, {.match = false, .pivot_threshold = 0.15}));
                 });
}

/// A member that the shared kernel did not solve would be factored by itself, and hide the fault.
template <class T>
comparison solve_a_batch(const context& ctx) {
  constexpr extent count = 40;
  const host_matrix<T> a = problems::seven_point<T>(4, T(-0.5), T(-0.25));
  const std::vector<T> known = random_values<T>(a.rows() * count);
  std::vector<T> values;
  for (extent k = 0; k < count; ++k)
    values.insert(values.end(), a.values().begin(), a.values().end());
  std::vector<T> x;
  const sparse_batch_report report = sparse_batch<T>(ctx, a).solve(values, times(a, known), x);
  for (extent k = 0; k < count; ++k)
    if (report.was_alone(k) || !report.ok()) std::ranges::fill(x, T());
  return compare(x, known);
}

template <class T>
comparison refresh_a_solver(const context& ctx) {
  return finds_x(ctx, easy_grid<T>(false), [&](const auto& a, const auto& b, auto& x) {
    solver<T> s(ctx, problems::convection3d<T>(side), {solver_method::bicgstab});
    s.refresh(a);
    (void)s.solve(b, x, to_rounding<T>());
  });
}

comparison solve_in_pairs(const context& ctx) {
  const host_matrix<double> a = easy_grid<double>(false);
  const std::vector<double> known = random_values<double>(a.rows());
  std::vector<double> x;
  (void)solver<double>(ctx, a, {.emulate_double = true})
      .solve(times(a, known), x, {.relative_tolerance = 1e-11});
  return compare(x, known, 1e-10);
}

void analyse_on_the_device(device_profile& profile) {
  if (profile.shape == kernel_shape::gpu) set_tuning(profile, "analysis.least_rows", 1);
}

}  // namespace

template <class T>
std::vector<family_case> sparse_cases() {
  const auto krylov = [](problems::krylov_function<T> method, bool is_symmetric) {
    return [=](const context& ctx) { return iterate<T>(ctx, method, is_symmetric); };
  };
  const auto band = [](const char* name, const preconditioner_options& options) {
    return [=](const context& ctx) { return factor_band<T>(ctx, name, options); };
  };
  const auto analyse = [](const context& ctx) {
    const comparison scanned = transpose_twice<T>(ctx);
    return scanned.holds() ? solve_lower<T>(ctx) : scanned;
  };
  return {{{"check_csr"}, check_a_pattern<T>},
          {{"spmv"}, multiply_vector<T>},
          {{"spmm"}, multiply_columns<T>},
          {{"sort_rows"}, sort_reversed_rows<T>},
          {{"sptrsv", "gather"}, solve_lower<T>},
          {{"analysis", "transpose"}, analyse, analyse_on_the_device},
          {{"spgemm", "patterns"}, square<T>},
          {{"ilu"}, band("ilu", {})},
          {{"permute"}, band("ilu", {.ordering = ordering::reverse_cuthill_mckee})},
          {{"bsrmv"}, multiply_blocks<T>},
          {{"block_factors"}, band("block-ilu", {.block_size = 3})},
          {{"cg"}, krylov(cg<T>, true)},
          {{"minres"}, krylov(minres<T>, true)},
          {{"bicgstab"}, krylov(bicgstab<T>, false)},
          {{"gmres"}, krylov(gmres<T>, false)},
          {{"dense_residual"}, judge_rows_of_a_dense_matrix<T>},
          {{"multigrid", "aggregates", "packed"}, cycle<T>},
          {{"nodes", "transfers"}, cycle_on_quadratics<T>},
          {{"fronts", "front_solve", "front_values"}, factor_fronts<T>},
          {{"front_search"}, search_for_pivots<T>},
          {{"selected_inverse", "front_border"}, invert_two_ways<T>},
          {{"sparse_batch"}, solve_a_batch<T>},
          {{"new_values"}, refresh_a_solver<T>},
          {{"sparse_residual"}, solve_in_pairs}};
}
template std::vector<family_case> sparse_cases<float>();
template std::vector<family_case> sparse_cases<double>();

}  // namespace clsolve::doctor
