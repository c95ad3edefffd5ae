#include <clsolve/clsolve.hpp>

#include "bench/peers.hpp"

namespace clsolve::bench {
namespace {

using solver = std::function<void(const matrix_view<double>& a, const matrix_view<double>& b)>;

entrant ours(const context& ctx, const shared<batch_work>& work, const solver& solve) {
  const auto a = std::make_shared<buffer<double>>(ctx, work->a);
  const auto x = std::make_shared<buffer<double>>(ctx, work->b);
  const auto members = [=](buffer<double>& all, int64_t cols) {
    return all.matrix(work->n, cols, layout::column_major).batched(work->count, work->n * cols);
  };
  const auto prepare = [=] {
    a->write(work->a);
    x->write(work->b);
  };
  const auto run = [=] {
    solve(members(*a, work->n), members(*x, work->width));
    ctx.finish();
  };
  return {"", prepare, run, [=] { return work->is_solved_by(x->read()); }};
}

template <int Count>
contest batch_lu(const context& ctx, int n) {
  const auto work = std::make_shared<const batch_work>(n, 1, Count, false);
  const auto swaps = std::make_shared<buffer<std::int32_t>>(ctx, int64_t{n} * Count);
  const auto solve = [=](const matrix_view<double>& a, const matrix_view<double>& b) {
    const pivot_status status = lu_factor(ctx, a, *swaps);
    lu_solve(ctx, a, *swaps, b);
    status.require_ok();
  };
  return {ours(ctx, work, solve), {eigen_batch_lu(work), cublas_batch_lu(work)}};
}

contest batch_lu_fused(const context& ctx, int n) {
  const auto work = std::make_shared<const batch_work>(n, 1, 100000, false);
  const auto solve = [=](const matrix_view<double>& a, const matrix_view<double>& b) {
    lu_factor_solve(ctx, a, b).require_ok();
  };
  return {ours(ctx, work, solve), {eigen_batch_lu(work)}};
}

contest batch_trsm(const context& ctx, int n) {
  const auto work = std::make_shared<const batch_work>(n, 16, 50000, true);
  const auto solve = [=](const matrix_view<double>& a, const matrix_view<double>& b) {
    triangular_solve(ctx, a.lower(), b);
  };
  return {ours(ctx, work, solve), {openblas_batch_trsm(work)}};
}

}  // namespace

std::vector<bench_case> batch_cases() {
  return counted(counting::without_running,
                 {{"batch-lu-8", 8, batch_lu<100000>, sized_by::nothing},
                  {"batch-fused-8", 8, batch_lu_fused, sized_by::nothing},
                  {"batch-lu-32", 32, batch_lu<20000>, sized_by::nothing},
                  {"batch-lu-128", 128, batch_lu<1000>, sized_by::nothing},
                  {"batch-trsm-16", 16, batch_trsm, sized_by::nothing}});
}

}  // namespace clsolve::bench
