// A program written against multigrid, block matrices, MINRES and the sparse product.

#include <clsolve/clsolve.hpp>

#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace {

void expect(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "failed: %s\n", what);
  std::exit(1);
}

}  // namespace

int main() {
  using namespace clsolve;
  const context ctx = context::create_default();
  constexpr int n = 600;
  std::vector<triplet<float>> entries;
  std::vector<float> right(n, 0.25F);
  right.front() = right.back() = 1.25F;
  for (int i = 0; i < n; ++i) {
    entries.push_back({i, i, 2.25F});
    if (i > 0) entries.insert(entries.end(), {{i, i - 1, -1}, {i - 1, i, -1}});
  }
  const auto host = host_matrix<float>::sparse(n, n, entries);
  csr_matrix<float> a(ctx, host);
  const buffer<float> b(ctx, right);
  buffer<float> x(ctx, n);
  const auto solves = [&](const linear_operator<float>& matrix, const linear_operator<float>& m) {
    return minres(ctx, matrix, m, b, x).ok() && std::abs(x.read()[n / 2] - 1) < 1e-3F;
  };

  const amg_options options{1,      host_matrix<double>::dense(n, 1, std::vector<double>(n, 1)),
                            {},     amg_smoother::l1_jacobi,
                            2,      0.25,
                            100,    true,
                            1 << 20};
  amg<float> m(ctx, a, options);
  m.refresh(a.view().values());
  expect(solves(a, m), "amg");
  const amg_hierarchy levels = m.hierarchy();
  expect(levels.levels() > 1 && levels.rows()[0] == n && levels.entries()[0] == a.entries() &&
             levels.grid_complexity() > 1 && levels.operator_complexity() > 1 &&
             levels.block_size() == 1 && levels.ending() == amg_ending::solved_directly &&
             !levels.message().empty(),
         "amg_hierarchy");
  expect(solves(a, schur_preconditioner<float>(ctx, a)), "schur_preconditioner");

  expect(find_block_size(ctx, a.view()) == 1, "find_block_size");
  bsr_matrix<float> blocks(ctx, a, 3);
  blocks.refresh(a);
  const bsr_view<const float> view = blocks;
  expect(view.rows() == n && view.cols() == n && view.block_size() == 3 &&
             view.values().size() == 9 * view.blocks(),
         "bsr_view");
  expect(solves(view, block_jacobi<float>(ctx, view)) &&
             solves(blocks, block_ilu<float>(ctx, view)) &&
             solves(view, block_ic<float>(ctx, view)),
         "block preconditioners");
  const buffer<std::int32_t> offsets(ctx, {0, 1});
  const buffer<std::int32_t> columns(ctx, {0});
  const buffer<float> block(ctx, {1, 2, 3, 4, 5, 6, 7, 8, 9});
  multiply(ctx, 1,
           bsr_view<const float>::wrap(ctx, 1, 1, 3, offsets, columns, block, layout::row_major),
           block.view().segment(0, 3), 0, x.view().segment(0, 3));
  expect(x.read()[0] == 14, "bsr_view::wrap");

  auto square = csr_matrix<float>::product_of(ctx, a, a);
  spgemm(ctx, a, a, square.view());
  expect(square.entries() == 5 * n - 6, "product_of");

  ilu_options single;
  single.single_precision = true;
  expect(solves(a, ilu<float>(ctx, a, single)), "single_precision");
  preconditioner_options named;
  named.block_size = 3;
  named.single_precision = true;
  named.multigrid.sweeps = 1;
  for (const char* name : {"amg", "schur", "block-jacobi", "block-ilu", "block-ic"})
    expect(solves(a, make_preconditioner(ctx, name, a, named)), name);

  solver_options choices{solver_method::minres, preconditioner_kind::amg};
  choices.block_size = 1;
  choices.single_precision = false;
  choices.multigrid = options;
  const solver_report report = solver<float>(ctx, host, choices).solve(b, x);
  expect(report.ok() && report.attempts().back().hierarchy().has_value(), "solver");
}
