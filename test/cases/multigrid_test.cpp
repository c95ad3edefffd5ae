#include <clsolve/detail/counts.hpp>

#include "support/driver_calls.hpp"
#include "support/meshes.hpp"

namespace clsolve::test {
namespace {

/// Solves, checks x, and returns the iterations.
template <class T>
extent iterations_of(mesh_system<T>& s, const any_preconditioner<T>& m, bool floating = false) {
  const solve_report report = cg(s.ctx, s.a, m, s.b, s.x);
  BOOST_TEST(report.ok(), report.message());
  BOOST_TEST(s.error(floating) <= mesh_error<T>);
  return report.iterations();
}

template <class T>
std::vector<T> cycle_of(const context& ctx, const any_preconditioner<T>& m,
                        const std::vector<T>& b) {
  buffer<T> x(ctx, b);
  m.apply(x);
  return x.read();
}

/// A Hermitian matrix with the pattern of a grid. A complex one has phases on its connections.
template <class T>
host_matrix<T> hermitian_grid(extent side) {
  assembly a = diffusion(side, 1);
  for (extent i = 1; i < side * side; ++i) {
    if (i % side == 0 || !is_complex<T>) continue;
    a.add(i, i - 1, {0, 0.01});
    a.add(i - 1, i, {0, -0.01});
    a.add(i, i, 0.001);
  }
  return a.matrix<T>();
}

conductances islands(double contrast) {
  return [=](extent x, extent y, bool along_x) {
    const auto inside = [](extent p, extent q) { return p / 10 % 2 == 1 && q / 10 % 2 == 1; };
    return inside(x, y) && inside(x - (along_x ? 1 : 0), y - (along_x ? 0 : 1)) ? contrast : 1.0;
  };
}

/// With entry (i, j) multiplied by `factor(i, j)`.
host_matrix<double> scaled(const assembly& a, const std::function<double(extent, extent)>& factor) {
  stored_rows<double> rows = rows_of(a.matrix<double>());
  for (extent i = 0; i < std::ssize(rows); ++i)
    for (auto& [j, value] : rows[i]) value *= factor(i, j);
  return to_host_matrix(rows);
}

/// Upwind differences for a wind that goes round the middle of a square, whose sides are held.
assembly whirl(extent side, double diffusivity) {
  assembly a(side * side);
  const auto place = [&](extent k) {
    return static_cast<double>(k + 1) / static_cast<double>(side + 1);
  };
  for (extent i = 0; i < side * side; ++i) {
    for (const extent step : {extent{1}, side}) {
      const extent k = i / step % side;
      const double across = step == 1 ? 2 * place(i / side) - 1 : 1 - 2 * place(i % side);
      const double wind = place(k) * (1 - place(k)) * across;
      a.add(i, i, std::abs(wind) + 2 * diffusivity);
      if (k > 0) a.add(i, i - step, -std::max(wind, 0.0) - diffusivity);
      if (k < side - 1) a.add(i, i + step, std::min(wind, 0.0) - diffusivity);
    }
  }
  return a;
}

bool has_large_doubles() { return !tiny() && device_has<double>(); }

}  // namespace

BOOST_FIXTURE_TEST_SUITE(multigrid, on_device)

BOOST_AUTO_TEST_CASE_TEMPLATE(the_cycle_is_hermitian_and_contracts_the_error, T, scalars) {
  if (!device_has<T>()) return;
  const extent side = sized(9, 4);
  const extent n = side * side;
  const host_matrix<T> grid = hermitian_grid<T>(side);
  const csr_matrix<T> a(ctx, grid);
  const auto columns = sized<extent>(n, 2);
  for (const auto& [smoother, sweeps] : {std::pair{amg_smoother::chebyshev, 2},
                                         {amg_smoother::chebyshev, 3},
                                         {amg_smoother::l1_jacobi, 1},
                                         {amg_smoother::ilu, 1}}) {
    if (tiny() && sweeps != 2) continue;
    const amg<T> m(ctx, a, {.smoother = smoother, .sweeps = sweeps, .coarsest_size = sized(1, 7)});
    BOOST_TEST(m.hierarchy().levels() >= sized(3, 2));
    const operand<T> x(ctx, identity(n).block(n, columns), placing::rows);
    m.apply(x.view());
    const table inverse = x.read().block(columns, columns);
    BOOST_TEST(norm_of(combination(1, inverse, -1, inverse.apply(operation::adjoint))) <=
               1e-4 * norm_of(inverse));
    if (tiny()) continue;
    table error = combination(1, identity(n), -1, product(inverse, to_table(rows_of(grid), n)));
    for (int squaring = 0; squaring < 4; ++squaring) error = product(error, error);
    BOOST_TEST(norm_of(error) <= 0.1);
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(iterations_do_not_grow_with_the_mesh, T, scalars) {
  if (tiny() || !device_has<T>()) return;
  for (const host_matrix<T>& grid : {hermitian_grid<T>(40), hermitian_grid<T>(130),
                                     problems::poisson3d<T>(12), problems::poisson3d<T>(26)}) {
    mesh_system<T> s(ctx, random, grid);
    const amg<T> m(ctx, s.a);
    BOOST_TEST(iterations_of(s, m) <= 16);
    const amg_hierarchy levels = m.hierarchy();
    BOOST_TEST((levels.ending() == amg_ending::solved_directly && levels.rows()[0] == grid.rows()));
    BOOST_TEST(levels.entries()[0] == s.a.entries());
    BOOST_TEST((levels.operator_complexity() > 1 && levels.operator_complexity() < 1.7));
    BOOST_TEST((levels.grid_complexity() > 1 && levels.grid_complexity() < 1.3));
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(any_storage_and_a_refresh_give_the_same_cycle, T, scalars) {
  if (!device_has<T>()) return;
  const extent side = sized(30, 4);
  const host_matrix<T> grid = hermitian_grid<T>(side);
  const amg_options options{.coarsest_size = sized(20, 7)};
  const std::vector<T> b = random.vector<T>(side * side);
  const csr_matrix<T> clean(ctx, grid);
  const std::vector<T> expected = cycle_of(ctx, amg<T>(ctx, clean, options), b);

  // Each row is reversed, and each entry stored as two halves.
  stored_rows<T> rows(side * side);
  grid.for_each(
      [&](extent i, extent j, T value) { rows[i].insert(rows[i].begin(), 2, {j, value / T(2)}); });
  const csr_operand<T, index_for<T>> a(ctx, rows, side * side, base_for<T>);
  amg<T> m(ctx, a.view, options);
  BOOST_TEST(same_bits(cycle_of(ctx, m, b), expected));

  std::vector<T> others = a.values.read();
  for (T& value : others) value *= T(static_cast<real_of<T>>(random.uniform(0.99, 1)));
  const buffer<T> other_values(ctx, others);
  m.refresh(other_values);
  BOOST_TEST(!same_bits(cycle_of(ctx, m, b), expected));
  const extent buffers = calls_so_far().buffers;
  detail::take_counts(ctx);
  m.refresh(a.view.values());
  BOOST_TEST((calls_so_far().buffers == buffers && detail::take_counts(ctx).blocking_calls == 0));
  BOOST_TEST(same_bits(cycle_of(ctx, m, b), expected));
  if (tiny()) return;
  m.refactor(a.view.values());
  BOOST_TEST(same_bits(cycle_of(ctx, m, b), expected));
  BOOST_TEST(same_bits(cycle_of(ctx, m.adjoint(), b), expected));
  const auto conjugates = [](std::vector<T> values) {
    for (T& value : values) value = narrow<T>(std::conj(number(value)));
    return values;
  };
  BOOST_TEST((cycle_of(ctx, m.transposed(), conjugates(b)) == conjugates(expected)));
}

BOOST_AUTO_TEST_CASE(hard_diffusion_needs_no_options) {
  if (!has_large_doubles()) return;
  const auto fibres = [](extent /*x*/, extent /*y*/, bool along_x) { return along_x ? 1 : 1e-3; };
  for (const auto& [name, a] : {std::pair{"jumps", diffusion(90, 1, islands(1e6)).matrix<double>()},
                                {"anisotropy", diffusion(90, 1, fibres).matrix<double>()},
                                {"a penalty", diffusion(90, 1e60).matrix<double>()},
                                {"huge and negative", diffusion(90, 1).matrix<double>(-1e140)},
                                {"tiny", diffusion(90, 1).matrix<double>(1e-140)}}) {
    BOOST_TEST_CONTEXT(name) {
      mesh_system<double> s(ctx, random, a);
      solver<double> with_amg(ctx, a, {solver_method::cg, preconditioner_kind::amg});
      const solver_report report = with_amg.solve(s.b, s.x, {.relative_tolerance = 1e-11});
      BOOST_TEST((report.ok() && report.attempts().size() == 1), report.message());
      BOOST_TEST(report.iterations() <= 45);
      BOOST_TEST(s.error() <= 1e-5);
    }
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(pure_neumann_problems_in_one_piece_or_many, T, scalars) {
  if (!device_has<T>()) return;
  const extent side = sized(60, 5);
  mesh_system<T> s(ctx, random, diffusion(side, 0).matrix<T>(0.3));
  BOOST_TEST(iterations_of(s, amg<T>(ctx, s.a, {.coarsest_size = sized(200, 9)}), true) <= 18);
  if (tiny()) return;
  // Each piece shrinks to a single unknown, whose row is then rounding error alone.
  const auto cut = [&](extent x, extent y, bool along_x) {
    return (along_x ? x : y) % 3 == 0 ? 0 : random.uniform(1, 2);
  };
  mesh_system<T> pieces(ctx, random, diffusion(side, 0, cut).template matrix<T>());
  const solve_report report = cg(ctx, pieces.a, amg<T>(ctx, pieces.a), pieces.b, pieces.x);
  BOOST_TEST((report.converged() && report.iterations() <= 18), report.message());
  BOOST_TEST(problems::largest(pieces.x.read()) <= 100);
  const amg<T> by_factors(ctx, pieces.a, {.smoother = amg_smoother::ilu});
  BOOST_TEST(gmres(ctx, pieces.a, by_factors, pieces.b, pieces.x).converged());

  // New values may hold the plate, and the constant is then part of the solution.
  amg<T> m(ctx, s.a);
  mesh_system<T> held(ctx, random, diffusion(side, 1).matrix<T>());
  m.refresh(held.a.view().values());
  BOOST_TEST(iterations_of(held, m) <= 20);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(convection_from_weak_to_overwhelming, T, scalars) {
  if (!device_has<T>()) return;
  for (const float wind : {0.1F, 0.95F}) {
    if (tiny() && wind < 0.5) continue;
    mesh_system<T> s(ctx, random,
                     problems::seven_point<T>(sized(24, 3), T(-1 - wind), T(wind - 1)));
    const amg<T> m(ctx, s.a, {.coarsest_size = sized(200, 12)});
    const solve_report report = gmres(ctx, s.a, m, s.b, s.x);
    BOOST_TEST((report.ok() && report.iterations() <= 28), report.iterations());
    BOOST_TEST(s.error() <= mesh_error<T>);
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(the_transposed_cycle_is_exact_for_any_matrix, T, scalars) {
  if (!device_has<T>()) return;
  const host_matrix<T> given = whirl(sized(60, 6), 2e-3).matrix<T>();
  csr_matrix<T> a(ctx, given);
  const std::vector<T> u = random.vector<T>(given.rows());
  const std::vector<T> v = random.vector<T>(given.rows());
  for (const amg_options& options : {amg_options{.coarsest_size = 12},
                                     {.block_size = 2, .coarsest_size = 12},
                                     {.smoother = amg_smoother::ilu, .coarsest_size = 12}}) {
    amg<T> m(ctx, a, options);
    const any_preconditioner<T> turned = m.transposed();
    for (const float factor : {1.0F, 3.0F}) {
      std::vector<T> values = given.values();
      for (T& value : values) value *= T(factor);
      a.write_values(values);
      m.refresh(a.view().values());
      const std::vector<T> of_u = cycle_of(ctx, m, u);
      const std::vector<T> of_v = cycle_of(ctx, turned, v);
      T difference = 0;
      double size = 0;
      for (std::size_t i = 0; i < u.size(); ++i) {
        difference += of_u[i] * v[i] - u[i] * of_v[i];
        size += std::abs(of_u[i] * v[i]);
      }
      BOOST_TEST(std::abs(difference) <= 100 * std::numeric_limits<real_of<T>>::epsilon() * size);
    }
    if (tiny()) return;
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_recirculating_wind_with_any_number_of_sweeps, T, scalars) {
  if (!device_has<T>()) return;
  mesh_system<T> s(ctx, random, whirl(sized(128, 6), 2e-4).matrix<T>());
  for (const int sweeps : {2, 3, 5}) {
    const amg<T> m(ctx, s.a, {.sweeps = sweeps, .coarsest_size = sized(200, 12)});
    const solve_report report = bicgstab(ctx, s.a, m, s.b, s.x, {.max_iterations = 50});
    BOOST_TEST((report.ok() && report.iterations() <= 16), report.iterations());
    BOOST_TEST(s.error() <= mesh_error<T>);
    if (tiny()) return;
  }
}

// The diagonal dominates, so the cycle is a polynomial in the matrix whatever its nodes are.
BOOST_AUTO_TEST_CASE_TEMPLATE(rows_that_share_their_columns_give_the_same_products, T, scalars) {
  if (!device_has<T>()) return;
  for (const int size : {3, 2, 4, 5, 6, 8}) {
    const extent n = extent{size} * sized(40, 4);
    assembly a(n);
    for (extent i = 0; i < n; ++i) {
      a.add(i, i, 200);
      for (extent j = 0; j < n; ++j)
        if (std::abs(i / size - j / size) <= 1 && random.uniform(0, 1) < 0.9)
          a.add(i, j, {random.uniform(-1, 1), random.uniform(-1, 1)});
    }
    const csr_matrix<T> earlier(ctx, a.matrix<T>(3));
    const csr_matrix<T> later(ctx, a.matrix<T>());
    amg<T> shared(ctx, earlier, {.block_size = size, .coarsest_size = 1});
    shared.refresh(later.view().values());
    const amg<T> alone(ctx, later, {.block_size = 1, .coarsest_size = 1});
    BOOST_TEST((shared.hierarchy().levels() == 1 && alone.hierarchy().levels() == 1));
    const std::vector<T> b = random.vector<T>(n);
    const std::vector<T> expected = cycle_of<T>(ctx, alone, b);
    BOOST_TEST(problems::largest(problems::difference(cycle_of<T>(ctx, shared, b), expected)) <=
               16 * epsilon<T> * problems::largest(expected));
    if (tiny()) return;
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(rigid_body_modes_make_elasticity_quick, T, scalars) {
  if (!device_has<T>()) return;
  for (const extent dimensions : {2, 3}) {
    if (tiny() && dimensions == 3) continue;
    const spring_lattice body(sized(dimensions == 2 ? 60 : 24, 5),
                              sized(dimensions == 2 ? 12 : 5, 3), dimensions);
    mesh_system<T> s(ctx, random, body.stiffness.matrix<T>());
    const amg<T> m(ctx, s.a, {.coordinates = body.coordinates, .coarsest_size = 20});
    BOOST_TEST((m.hierarchy().block_size() == dimensions && m.hierarchy().levels() > 1));
    const krylov_options tight{.relative_tolerance = 16 * epsilon<T>};
    const solve_report with_modes = cg(ctx, s.a, m, s.b, s.x, tight);
    BOOST_TEST((with_modes.ok() && s.error() <= 10 * mesh_error<T>), s.error());
    if (tiny()) continue;
    const amg<T> translations(ctx, s.a, {.coarsest_size = 20});
    BOOST_TEST(translations.hierarchy().block_size() == dimensions);
    BOOST_TEST(with_modes.iterations() < cg(ctx, s.a, translations, s.b, s.x, tight).iterations());
  }
}

BOOST_AUTO_TEST_CASE(scaled_unknowns_need_their_mode_and_scaled_equations_nothing) {
  if (!has_large_doubles()) return;
  constexpr extent side = 70;
  std::vector<double> mode(side * side);
  for (double& value : mode)
    value = std::exp2(random.below(17) - 8) * (random.below(2) == 0 ? -1 : 1);
  const host_matrix<double> a =
      scaled(diffusion(side, 1), [&](extent i, extent j) { return 1 / (mode[i] * mode[j]); });
  mesh_system<double> s(ctx, random, a);
  const amg<double> m(ctx, s.a, {.near_null = host_matrix<double>::dense(side * side, 1, mode)});
  BOOST_TEST(cg(ctx, s.a, m, s.b, s.x, {.relative_tolerance = 1e-14}).iterations() <= 30);
  BOOST_TEST(s.error() <= 1e-4);

  mesh_system<double> rows(ctx, random, scaled(diffusion(side, 1), [](extent i, extent /*j*/) {
                             return i % 9 == 0 ? 10 : 1;
                           }));
  amg<double> of_rows(ctx, rows.a);
  of_rows.refresh(rows.a.view().values());
  BOOST_TEST(gmres(ctx, rows.a, of_rows, rows.b, rows.x).iterations() <= 20);
  BOOST_TEST(rows.error() <= 1e-5);
}

// A smooth b has a large solution, beside which rounding errors in the cycle are large too.
BOOST_AUTO_TEST_CASE(smooth_right_hand_sides_survive_single_precision) {
  if (!has_large_doubles()) return;
  constexpr extent side = 150;
  const csr_matrix<double> jumps(ctx, diffusion(side, 1, islands(1e9)).matrix<double>());
  const buffer<double> ones(ctx, std::vector<double>(side * side, 1));
  buffer<double> x(ctx, side * side);
  const solve_report report =
      cg(ctx, jumps, amg<double>(ctx, jumps), ones, x, {.relative_tolerance = 1e-2});
  BOOST_TEST((report.ok() && report.iterations() <= 25), report.message());

  // Heat enters the upper half and leaves the lower, so the ends differ by the side's square
  // over 4.
  const csr_matrix<float> floating(ctx, diffusion(side, 0).matrix<float>());
  std::vector<float> sources(side * side, 1);
  std::fill(sources.begin(), sources.begin() + side * side / 2, -1);
  buffer<float> y(ctx, side * side);
  const amg<float> m(ctx, floating);
  BOOST_TEST(cg(ctx, floating, m, buffer<float>(ctx, sources), y).iterations() <= 40);
  BOOST_TEST(std::abs(y.read().back() / (side * side / 8.0) - 1) <= 1e-3);
}

BOOST_AUTO_TEST_CASE(matrices_that_resist_coarsening_stay_small_and_say_so) {
  if (!has_large_doubles()) return;
  constexpr extent n = 70000;
  assembly mass(n);
  assembly expander(n);
  assembly star(n);
  for (extent i = 0; i < n; ++i) {
    mass.add(i, i, 4);
    for (const extent j : {i - 1, i + 1}) mass.add(i, (j + n) % n, 1);
    for (int k = 0; k < 3; ++k) expander.join(i, random.below(n), 1);
    expander.add(i, i, 0.01);
    star.join(i, 0, 1);
    star.add(i, i, 1);
  }
  for (const assembly* a : {&mass, &expander, &star}) {
    mesh_system<double> s(ctx, random, a->matrix<double>());
    const amg<double> m(ctx, s.a);
    BOOST_TEST(m.bytes() <= 4 * (12 * s.a.entries() + 4 * n));
    BOOST_TEST(cg(ctx, s.a, m, s.b, s.x, {.relative_tolerance = 1e-12}).iterations() <= 40);
    BOOST_TEST(s.error() <= 1e-5);
    if (a != &mass) continue;
    BOOST_TEST((m.hierarchy().ending() == amg_ending::no_strong_connections));
    BOOST_TEST(m.hierarchy().message().find("the matrix does not coarsen") != std::string::npos);
  }
}

BOOST_AUTO_TEST_CASE(bad_pivots_and_bad_options_are_named) {
  stored_rows<float> rows = rows_of(diffusion(4, 1).matrix<float>());
  std::erase_if(rows[5], [](const auto& entry) { return entry.first == 5; });
  const csr_operand<float> a(ctx, rows, 16);
  amg<float> m(ctx, a.view, {.coarsest_size = 8});
  BOOST_TEST((m.status().fault() == pivot_fault::zero_pivot && m.status().row() == 5));
  std::vector<float> values = a.values.read();
  values[0] = NAN;
  const buffer<float> spoilt(ctx, values);
  m.refactor(spoilt);
  BOOST_TEST((m.status().fault() == pivot_fault::not_finite && m.status().row() == 0));

  const auto table_of = [](extent height, extent width, double value) {
    return host_matrix<double>::dense(height, width, std::vector(height * width, value));
  };
  for (const auto& [options, words] : std::initializer_list<std::pair<amg_options, const char*>>{
           {{.block_size = 3}, "do not divide"},
           {{.block_size = 0}, "from 1 to 8"},
           {{.near_null = table_of(15, 1, 1)}, "need 16 rows"},
           {{.near_null = table_of(16, 1, 0)}, "all zero"},
           {{.near_null = table_of(16, 1, NAN)}, "NaN"},
           {{.coordinates = table_of(16, 4, 1)}, "2 or 3 dimensions"},
           {{.block_size = 2, .coordinates = table_of(4, 2, 1)}, "each of the 8 nodes"},
           {{.sweeps = 0}, "sweeps"},
           {{.strength_threshold = NAN}, "threshold"},
           {{.coarsest_size = 513}, "coarsest"}})
    check_throws([&] { (void)amg<float>(ctx, a.view, options); }, words);
  check_throws([&] { (void)amg<float>(ctx, a.view, {.memory_limit = 100}); }, "memory limit",
               error_code::out_of_memory);
  const csr_operand<float> empty(ctx, {}, 0);
  BOOST_TEST(amg<float>(ctx, empty.view).hierarchy().operator_complexity() == 1);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(minres_solves_indefinite_systems, T, scalars) {
  if (!device_has<T>()) return;
  const extent n = sized(300, 9);
  stored_rows<T> rows = random_hermitian<T>(random, n, 4);
  const csr_operand<T> definite(ctx, rows, n);
  for (extent i = 0; i < n; i += 2) rows[i].back().second *= -1;
  mesh_system<T> s(ctx, random, to_host_matrix(rows));
  const auto check = [&](const linear_operator<T>& m) {
    double claimed = 0;
    const auto note = [&](const solve_progress& now) {
      claimed = now.relative_residual();
      return true;
    };
    const solve_report report = minres(ctx, s.a, m, s.b, s.x, {.progress = note});
    BOOST_TEST((report.converged() && s.error() <= mesh_error<T> / 10));
    BOOST_TEST(std::abs(claimed - report.relative_residual()) <= claimed / 10 + 8 * epsilon<T>);
    return report.iterations();
  };
  jacobi<T> m(ctx, definite.view);
  const extent preconditioned = check(m);
  if (tiny()) return;
  BOOST_TEST(preconditioned < check(linear_operator<T>::identity(n)));
  buffer<T> negated(ctx, definite.values.size());
  axpby(ctx, -1, definite.values.view(), 0, negated.view());
  m.refresh(negated);
  BOOST_TEST(check(m) == preconditioned);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(saddle_points_of_stokes_and_of_darcy, T, scalars) {
  if (!device_has<T>()) return;
  for (const double viscosity : {1.0, 0.0}) {
    const assembly flow = staggered_flow(sized(40, 2), viscosity);
    mesh_system<T> s(ctx, random, flow.matrix<T>());
    const csr_matrix<T> earlier(ctx, flow.matrix<T>(-3));
    schur_preconditioner<T> m(ctx, earlier);
    m.refresh(s.a.view().values());
    const solve_report report = minres(ctx, s.a, m, s.b, s.x);
    BOOST_TEST((report.ok() && report.iterations() <= 80), report.iterations());
    BOOST_TEST(s.error() <= 10 * mesh_error<T>);
    if (tiny()) return;
    const solver_report chosen = solver<T>(ctx, s.a, {solver_method::minres}).solve(s.b, s.x);
    BOOST_TEST((chosen.ok() && chosen.attempts().back().hierarchy().has_value()));
    BOOST_TEST(s.error() <= 10 * mesh_error<T>);
  }
}

BOOST_AUTO_TEST_CASE(saddle_points_with_noise_of_either_sign_and_a_mean_pressure) {
  if (!has_large_doubles()) return;
  constexpr extent side = 20;
  constexpr extent n = 3 * side * side;
  for (const double viscosity : {1.0, 0.0}) {
    assembly k(n + 1);
    staggered_flow(side, viscosity)
        .matrix<double>()
        .for_each([&](extent i, extent j, double value) { k.add(i, j, -value); });
    for (extent pressure = 2; pressure < n; pressure += 3) {
      k.add(pressure, pressure, random.uniform(-1e-9, 1e-9));
      k.add(pressure, n, 0.01);
      k.add(n, pressure, 0.01);
    }
    mesh_system<double> s(ctx, random, k.matrix<double>());
    const schur_preconditioner<double> m(ctx, s.a);
    BOOST_TEST(m.hierarchy().rows()[0] == 2 * side * side);
    BOOST_TEST(minres(ctx, s.a, m, s.b, s.x).iterations() <= 100);
    BOOST_TEST(s.error() <= 1e-4);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace clsolve::test
