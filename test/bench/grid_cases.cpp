#include <clsolve/clsolve.hpp>

#include "bench/peers.hpp"

// Whole solves on a grid, beside what any host with a GPU has: its own cores, and NVIDIA's
// libraries. They are for a first run on a device, where the stronger peers are not installed.

namespace clsolve::bench {
namespace {

using whole_solve = std::function<void(const host_matrix<double>&, const vector_view<const double>&,
                                       const vector_view<double>&)>;

/// From the host's matrix to the host's x.
entrant ours(const context& ctx, const shared<sparse_work>& work, const whole_solve& solve) {
  const auto x = std::make_shared<std::vector<double>>();
  const auto run = [=] {
    const buffer<double> b(ctx, work->b);
    buffer<double> found(ctx, b.size());
    solve(work->a, b, found);
    *x = found.read();
  };
  return {"", [=] { x->clear(); }, run, [=] { return work->is_solved_by(*x); }};
}

contest iterative(const context& ctx, int side, const whole_solve& solve) {
  const auto work = std::make_shared<const sparse_work>(problems::poisson3d<double>(side));
  return {ours(ctx, work, solve), {cusparse_cg(work), eigen_cg(work)}};
}

contest by_solver(const context& ctx, int side) {
  return iterative(ctx, side, [=](const auto& a, const auto& b, const auto& x) {
    (void)clsolve::solver<double>(ctx, a).solve(b, x);
  });
}

contest by_multigrid(const context& ctx, int side) {
  return iterative(ctx, side, [=](const auto& a, const auto& b, const auto& x) {
    const csr_matrix<double> on_device(ctx, a);
    (void)cg(ctx, on_device, amg<double>(ctx, on_device), b, x, plain_test);
  });
}

template <factorization Kind>
contest by_factors(const context& ctx, int side) {
  constexpr bool symmetric = Kind != factorization::lu;
  const auto work = std::make_shared<const sparse_work>(
      symmetric ? problems::poisson3d<double>(side) : problems::convection3d<double>(side));
  const auto solve = [=](const auto& a, const auto& b, const auto& x) {
    (void)direct_factors<double>(direct_analysis<double>(ctx, a, {.kind = Kind})).solve(b, x);
  };
  return {
      ours(ctx, work, solve),
      {cusolver_sparse(work, symmetric), (symmetric ? eigen_sparse_ldl : eigen_sparse_lu)(work)}};
}

}  // namespace

std::vector<bench_case> grid_cases() {
  using enum factorization;
  return counted(counting::none, {{"grid-solver", 100, by_solver, sized_by::side},
                                  {"grid-multigrid", 100, by_multigrid, sized_by::side},
                                  {"grid-cholesky", 30, by_factors<cholesky>, sized_by::side},
                                  {"grid-ldl", 30, by_factors<ldl>, sized_by::side},
                                  {"grid-lu", 30, by_factors<lu>, sized_by::side}});
}

}  // namespace clsolve::bench
