#include <clsolve/detail/counts.hpp>

#include "support/driver_calls.hpp"
#include "support/elements.hpp"

#include "problems/krylov_methods.hpp"
#include "problems/residual.hpp"

// The budgets of the GPU shape, which stand for its time on a device like an H100.

namespace clsolve::test {
namespace {

using detail::queue_counts;

context like_a_large_gpu() {
  device_profile profile = shared_context().device().profile("nvidia");
  profile.compute_units = 132;
  return with_profile(profile);
}

queue_counts counts_of(const context& ctx, const std::function<void()>& work) {
  detail::take_counts(ctx);
  work();
  return detail::take_counts(ctx);
}

/// Dense work takes one course whatever its numbers, so it is counted without being run.
struct dense_job {
  dense_job(extent order, extent members) : n(order), count(members) {
    detail::only_count_launches(ctx);
  }

  matrix_view<double> a() {
    return values.matrix(n, n, layout::column_major).batched(count, n * n);
  }
  queue_counts lu() {
    return counts_of(ctx, [&] { (void)lu_factor(ctx, a(), swaps); });
  }

  extent n;
  extent count;
  context ctx = like_a_large_gpu();
  buffer<double> values{ctx, n* n* count};
  buffer<std::int32_t> swaps{ctx, n* count};
};

}  // namespace

BOOST_AUTO_TEST_SUITE(counts)

BOOST_AUTO_TEST_CASE(they_agree_with_what_the_driver_sees) {
  const context ctx = like_a_large_gpu();
  const extent n = 100;
  const std::vector<float> values = seeded().vector<float>(n * n);
  const auto factor = [&] {
    buffer<float> a(ctx, values);
    buffer<std::int32_t> swaps(ctx, n);
    lu_factor(ctx, a.matrix(n, n, layout::column_major), swaps).require_ok();
    (void)a.read();
  };
  const extent before = calls_so_far().launches;
  const queue_counts run = counts_of(ctx, factor);
  BOOST_TEST((calls_so_far().launches == 0 || calls_so_far().launches - before == run.launches));
  // The matrix and its status go each way, and nothing this small fills the device.
  BOOST_TEST(run.bytes_to_device == 4 * n * n + 4);
  BOOST_TEST(run.bytes_from_device == 4 * n * n + 4);
  BOOST_TEST(run.blocking_calls == 2);
  BOOST_TEST(run.unfilled_share() == 1);
  BOOST_TEST(run.padding() > 1);

  detail::only_count_launches(ctx);
  const extent launched = calls_so_far().launches;
  BOOST_TEST(counts_of(ctx, factor).launches == run.launches);
  BOOST_TEST(calls_so_far().launches == launched);
}

BOOST_AUTO_TEST_CASE(dense_work_keeps_to_its_budgets) {
  if (!device_has<double>()) return;
  dense_job job(4096, 1);
  const queue_counts lu = job.lu();
  BOOST_TEST(lu.launches <= 1300);
  BOOST_TEST(lu.unfilled_share() <= 0.10);
  BOOST_TEST(lu.barriers <= 6 * job.n);

  const queue_counts cholesky =
      counts_of(job.ctx, [&] { (void)cholesky_factor(job.ctx, job.a().lower()); });
  BOOST_TEST(cholesky.launches <= 300);
  BOOST_TEST(cholesky.unfilled_share() <= 0.15);
  BOOST_TEST(cholesky.barriers <= 3 * job.n);

  buffer<double> x(job.ctx, job.n);
  const queue_counts trsv =
      counts_of(job.ctx, [&] { triangular_solve(job.ctx, job.a().lower(), x); });
  BOOST_TEST(trsv.launches <= 64);
  BOOST_TEST(trsv.barriers <= job.n / 3);
  BOOST_TEST(lu.blocking_calls + cholesky.blocking_calls + trsv.blocking_calls == 0);
}

BOOST_AUTO_TEST_CASE(a_tournament_shortens_a_very_tall_panel) {
  const context ctx = like_a_large_gpu();
  detail::only_count_launches(ctx);
  buffer<float> values(ctx, extent{16384} * 256);
  buffer<std::int32_t> swaps(ctx, 256);
  const auto a = values.matrix(16384, 256, layout::column_major);
  const queue_counts partial = counts_of(ctx, [&] { (void)lu_factor(ctx, a, swaps); });
  const queue_counts tournament =
      counts_of(ctx, [&] { (void)lu_factor_tournament(ctx, a, swaps); });
  BOOST_TEST(3 * tournament.launches < partial.launches);
}

BOOST_AUTO_TEST_CASE(batches_keep_to_their_budgets) {
  if (!device_has<double>()) return;
  for (extent n = 33; n <= 128; ++n) {
    const queue_counts lu = dense_job(n, 3000).lu();
    BOOST_TEST(lu.launches <= 12, "order " << n << " takes " << lu.launches);
    BOOST_TEST(lu.padding() <= 1.5, "order " << n << " is padded " << lu.padding() << " times");
  }
}

BOOST_AUTO_TEST_CASE(products_and_other_factorizations_keep_to_their_budgets) {
  if (!device_has<double>()) return;
  dense_job job(4096, 1);
  const context& ctx = job.ctx;
  buffer<double> other(ctx, job.n * job.n);
  buffer<double> scalars(ctx, job.n);
  const auto a = job.a();
  const auto c = other.matrix(job.n, job.n, layout::column_major);
  const auto check = [&](const char* name, extent launches, double unfilled,
                         const std::function<void()>& work) {
    const queue_counts n = counts_of(ctx, work);
    BOOST_TEST_MESSAGE(name << ": " << n.launches << ' ' << n.unfilled_share() << ' '
                            << n.barriers);
    BOOST_TEST(n.launches <= launches, name << " takes " << n.launches);
    BOOST_TEST(n.unfilled_share() <= unfilled, name << " leaves " << n.unfilled_share());
    BOOST_TEST(n.blocking_calls == 0);
  };
  const auto tall = other.matrix(job.n * job.n / 32, 32, layout::column_major);
  const auto tau = [&](extent count) { return scalars.view().segment(0, count); };
  check("gemm", 16, 0, [&] { gemm(ctx, 1, a, a, 0, c); });
  check("deep gemm", 3, 0.05,
        [&] { gemm(ctx, 1, tall.adjoint(), tall, 0, a.block(0, 0, 32, 32)); });
  check("herk", 16, 0, [&] { herk(ctx, 1, a, 0, c.lower()); });
  check("trmm", 160, 0.10, [&] { trmm(ctx, 1, a.lower(), c); });
  check("axpby", 1, 0, [&] { axpby(ctx, 1, a, 1, c); });
  check("dot", 2, 0.01, [&] { dot(ctx, other, other, tau(1)); });
  check("nrm2", 2, 0.01, [&] { nrm2(ctx, other, tau(1)); });
  check("ldl", 600, 0.10, [&] { (void)ldl_factor(ctx, ldl_view(a.lower(), scalars, job.swaps)); });
  check("qr", 3200, 0.35, [&] { (void)qr_factor(ctx, a.block(0, 0, 4096, 2048), tau(2048)); });
  check("thin qr", 40, 0.01, [&] { (void)qr_factor(ctx, tall, tau(32)); });
  check("pivoted qr", 8200, 0.01, [&] { (void)qr_factor_pivoted(ctx, a, scalars, job.swaps); });
  check("inverse", 400, 0.25, [&] { lu_inverse(ctx, a, job.swaps, c); });

  const auto long_one = [&](extent rows) { return job.values.view().segment(0, rows); };
  const extent n = 1 << 22;
  check("tridiagonal", 14, 0.15, [&] {
    (void)tridiagonal_solve(ctx, long_one(n - 1), long_one(n), long_one(n - 1),
                            other.view().segment(0, n));
  });
}

BOOST_AUTO_TEST_CASE(launches_do_not_grow_with_the_count_of_members_that_differ) {
  const context ctx = like_a_large_gpu();
  detail::only_count_launches(ctx);
  for (const extent count : {200, 10000}) {
    std::vector<member_shape> members;
    for (extent k = 0; k < count; ++k) members.push_back({4 + k % 61, 4 + k % 61});
    const shape_table shapes(ctx, members);
    buffer<float> inputs(ctx, shapes.elements());
    buffer<float> outputs(ctx, shapes.elements());
    buffer<float> below(ctx, shapes.pivots());
    buffer<std::int32_t> swaps(ctx, shapes.pivots());
    const auto a = shapes.view(inputs);
    const auto c = shapes.view(outputs);
    const queue_counts all = counts_of(ctx, [&] {
      gemm(ctx, 1, a, a, 0, c);
      herk(ctx, 1, a, 0, c.lower());
      triangular_solve(ctx, a.lower(), c);
      (void)lu_factor(ctx, a, swaps);
      (void)cholesky_factor(ctx, a.lower());
      (void)ldl_factor(ctx, ldl_view(a.lower(), below, swaps));
    });
    BOOST_TEST(all.launches == 6);
    BOOST_TEST(all.blocking_calls == 0);
  }
}

BOOST_AUTO_TEST_CASE(a_tall_thin_fit_fills_the_device) {
  const context ctx = like_a_large_gpu();
  const extent m = 500000;
  buffer<float> a(ctx, seeded().vector<float>(4 * m));
  buffer<float> x(ctx, 3);
  const auto all = a.matrix(m, 4, layout::column_major);
  const queue_counts fit = counts_of(ctx, [&] {
    BOOST_TEST(least_squares(ctx, all.block(0, 0, m, 3), all.column(3), x).rank() == 3);
  });
  BOOST_TEST(fit.launches <= 200);
  BOOST_TEST(fit.unfilled_share() <= 0.05);
}

BOOST_AUTO_TEST_CASE(a_grids_set_up_and_refresh_stay_on_the_device) {
  if (!device_has<double>()) return;
  const context ctx = like_a_large_gpu();
  const auto grid = problems::convection3d<double>(100);
  const csr_matrix<double> a(ctx, grid);
  const extent pattern_bytes = 4 * (a.entries() + a.rows());
  const queue_counts set_up = counts_of(ctx, [&] { (void)ilu<double>(ctx, a.view()); });
  BOOST_TEST(set_up.bytes_from_device < pattern_bytes / 100);
  BOOST_TEST(set_up.bytes_to_device < pattern_bytes / 100);
  // Each triangle has 298 levels.
  BOOST_TEST(set_up.blocking_calls <= 30);

  solver<double> s(ctx, grid);
  const queue_counts refresh = counts_of(ctx, [&] { s.refresh(a.view()); });
  BOOST_TEST(refresh.bytes_from_device + refresh.bytes_to_device < 1000);
}

BOOST_AUTO_TEST_CASE(a_chain_of_levels_shares_its_launches_and_reads) {
  const context ctx = like_a_large_gpu();
  for (const std::int32_t width : {1, 50}) {
    const std::int32_t levels = 20000 / (width == 1 ? 1 : 5);
    std::vector<triplet<float>> entries;
    for (std::int32_t i = 0; i < width * levels; ++i) {
      entries.push_back({i, i, 1});
      if (i >= width) entries.push_back({i, i - width, -1});
    }
    const extent n = extent{width} * levels;
    const csr_matrix<float> a(ctx, host_matrix<float>::sparse(n, n, entries));
    buffer<float> x(ctx, std::vector(n, 1.0F));
    const queue_counts all =
        counts_of(ctx, [&] { sparse_triangular_solver<float>(ctx, a.view().lower()).apply(x); });
    BOOST_TEST(x.read().back() == static_cast<float>(levels));
    // Levels of one row are left to the host, once the device has seen how narrow they are.
    BOOST_TEST((all.bytes_from_device < n) == (width > 1));
    BOOST_TEST(all.launches < 60);
    BOOST_TEST(all.blocking_calls < 15);
    BOOST_TEST(all.barriers < 2 * levels + 100);
  }
}

BOOST_AUTO_TEST_CASE(a_whole_solve_keeps_to_its_budget) {
  if (!device_has<double>()) return;
  const context ctx = like_a_large_gpu();
  const auto grid = problems::convection3d<double>(64);
  const std::vector<double> b(grid.rows(), 1);
  std::vector<double> x;
  extent iterations = 0;
  std::optional<solver<double>> s;
  // Left to itself it takes multigrid, whose set-up reads the sizes of each level.
  for (const auto& [options, launches, reads] :
       {std::tuple{solver_options{.fill = 0}, 3000, 50}, {solver_options{}, 1100, 80}}) {
    const queue_counts solve = counts_of(
        ctx, [&] { iterations = s.emplace(ctx, grid, options).solve(b, x).iterations(); });
    BOOST_TEST(problems::accuracy_of(grid, x, b).relative_residual <= 1e-8);
    BOOST_TEST(solve.launches <= launches);
    BOOST_TEST(solve.covered_waits >= iterations - 4);
    BOOST_TEST(solve.blocking_calls < reads);
  }

  // The next solve does not make up for a refresh by reading the values back.
  const csr_matrix<double> a(ctx, problems::seven_point<double>(64, -0.5, -0.25));
  const buffer<double> on_device(ctx, b);
  buffer<double> next(ctx, grid.rows());
  const queue_counts again = counts_of(ctx, [&] {
    s->refresh(a.view());
    BOOST_TEST(s->solve(on_device, next).converged());
  });
  BOOST_TEST(again.bytes_to_device + again.bytes_from_device < 8 * a.entries() / 20);
}

BOOST_AUTO_TEST_CASE(the_inverse_and_a_schur_complement_are_launched_by_levels_too) {
  const context ctx = like_a_large_gpu();
  const host_matrix<double> a = problems::poisson2d<double>(150);
  const direct_options cholesky{.kind = factorization::cholesky};
  std::vector<std::int32_t> edge(150);
  std::iota(edge.begin(), edge.end(), 0);
  direct_factors<double> factors(direct_analysis<double>(ctx, a, cholesky));
  schur_complement<double> condensed(ctx, a, edge, cholesky);
  const buffer<double> values(ctx, a.values());
  buffer<double> diagonal(ctx, a.rows());
  const queue_counts factoring = counts_of(ctx, [&] { factors.refresh(values); });
  const queue_counts solving =
      counts_of(ctx, [&] { factors.apply(values.view().segment(0, a.rows()), diagonal); });
  const queue_counts inverting =
      counts_of(ctx, [&] { BOOST_TEST(factors.inverse_diagonal(diagonal).ok()); });
  const queue_counts condensing = counts_of(ctx, [&] { condensed.refactor(values); });
  for (const queue_counts& n : {factoring, solving, inverting, condensing})
    BOOST_TEST_MESSAGE(n.launches << " launches, " << n.unfilled_share() << " unfilled, "
                                  << n.barriers << " barriers, " << n.blocking_calls << " calls");
  // A level takes three launches, and five in the solve that the verdict makes.
  BOOST_TEST(inverting.launches < 8 * solving.launches / 5 + 10);
  BOOST_TEST(inverting.barriers < solving.barriers + 50);
  BOOST_TEST(inverting.blocking_calls < 12);
  BOOST_TEST(condensing.launches < 1.5 * static_cast<double>(factoring.launches));
  BOOST_TEST(condensing.blocking_calls < 3);
}

BOOST_AUTO_TEST_CASE(a_sparse_factorization_is_launched_by_levels_and_not_by_fronts) {
  const context ctx = like_a_large_gpu();
  detail::only_count_launches(ctx);
  const auto counts_for = [&](const char* name, const host_matrix<double>& a) {
    direct_factors<double> factors(
        direct_analysis<double>(ctx, a, {.kind = factorization::cholesky}));
    buffer<double> values(ctx, a.values());
    const queue_counts factoring = counts_of(ctx, [&] { factors.refresh(values); });
    const queue_counts solving =
        counts_of(ctx, [&] { factors.apply(values.view().segment(0, a.rows())); });
    for (const queue_counts& n : {factoring, solving})
      BOOST_TEST_MESSAGE(name << ": " << n.launches << " launches, " << n.unfilled_share()
                              << " unfilled, " << n.barriers << " barriers");
    BOOST_TEST(factoring.launches + solving.launches < 1200);
    BOOST_TEST(factoring.barriers + solving.barriers < 30000);
    return factoring;
  };
  if (!device_has<double>()) return;
  const extent small = counts_for("poisson2d:100", problems::poisson2d<double>(100)).launches;
  BOOST_TEST(counts_for("poisson2d:400", problems::poisson2d<double>(400)).launches < 3 * small);
  BOOST_TEST(counts_for("poisson3d:36", problems::poisson3d<double>(36)).unfilled_share() < 0.2);
}

BOOST_AUTO_TEST_CASE(multigrid_is_set_up_on_the_device_and_cycles_in_few_launches) {
  const context ctx = like_a_large_gpu();
  const csr_matrix<float> a(ctx, problems::poisson3d<float>(44));
  std::optional<amg<float>> m;
  const queue_counts set_up = counts_of(ctx, [&] { m.emplace(ctx, a); });
  BOOST_TEST(set_up.bytes_from_device <= 100'000);
  BOOST_TEST(set_up.bytes_to_device <= 100);
  buffer<float> x(ctx, std::vector<float>(a.rows(), 1));
  const queue_counts cycle = counts_of(ctx, [&] { m.value().apply(x); });
  BOOST_TEST((cycle.launches <= 30 && cycle.blocking_calls == 0));
}

BOOST_AUTO_TEST_CASE(so_is_multigrid_on_quadratic_elements_and_on_edges) {
  const context ctx = like_a_large_gpu();
  const auto launches_of = [&](const element_problem& p, const amg_options& hints) {
    const csr_matrix<float> a(ctx, p.a.matrix<float>());
    std::optional<amg<float>> m;
    const queue_counts set_up = counts_of(ctx, [&] { m.emplace(ctx, a, hints); });
    BOOST_TEST((set_up.bytes_from_device <= 100'000 && m.value().hierarchy().levels() >= 4));
    buffer<float> x(ctx, std::vector<float>(a.rows(), 1));
    const queue_counts cycle = counts_of(ctx, [&] { m.value().apply(x); });
    BOOST_TEST(cycle.blocking_calls == 0);
    return cycle.launches;
  };
  const element_problem body = quadratic_body(8, {3, basis::nodal, true, true});
  BOOST_TEST(launches_of(body, {.coordinates = body.coordinates, .coarsest_size = 30}) <= 80);
  const element_problem edges = edge_elements(12, 0.1);
  BOOST_TEST(launches_of(edges, {.coordinates = edges.coordinates,
                                 .coarsest_size = 30,
                                 .gradient = edges.modes}) <= 200);
}

BOOST_AUTO_TEST_CASE(a_sparse_batch_takes_one_launch_and_one_wait_whatever_its_count) {
  const context ctx = like_a_large_gpu();
  const auto a = problems::poisson2d<float>(4);
  const sparse_batch<float> batch(ctx, a);
  for (const extent count : {10, 10'000}) {
    const buffer<float> values(ctx, a.values());
    const buffer<float> b(ctx, std::vector<float>(16, 1));
    buffer<float> x(ctx, 16 * count);
    const auto same =
        matrix_view<const float>::strided(values.handle(), batch.entries(), count, 1, 0);
    const queue_counts all = counts_of(ctx, [&] {
      BOOST_TEST(batch.solve(same, b, x.matrix(16, count, layout::column_major)).ok());
    });
    BOOST_TEST((all.launches == 1 && all.blocking_calls == 1));
    BOOST_TEST((all.unfilled_work == 0) == (count > 10));
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
