#include <clsolve/buffer.hpp>
#include <clsolve/dense.hpp>

#include "bench/peers.hpp"

namespace clsolve::bench {
namespace {

contest trsm(const context& ctx) {
  const int n = 2048;
  const auto work = std::make_shared<const triangular_work<double>>(n, n);
  const auto l = std::make_shared<buffer<double>>(ctx, work->l);
  const auto x = std::make_shared<buffer<double>>(ctx, work->b);
  const auto run = [=] {
    triangular_solve(ctx, l->matrix(n, n, layout::column_major).lower(),
                     x->matrix(n, n, layout::column_major));
    ctx.finish();
  };
  return {{"", [=] { x->write(work->b); }, run, [=] { return work->is_solved_by(x->read()); }},
          {viennacl_trsm(ctx, work), clblast_trsm(ctx, work), openblas_trsm(work)}};
}

contest lu(const context& ctx) {
  const int n = 2048;
  const auto work = std::make_shared<const lu_work>(n);
  const auto a = std::make_shared<buffer<double>>(ctx, work->a.values());
  const auto swaps = std::make_shared<buffer<std::int32_t>>(ctx, n);
  const auto run = [=] {
    lu_factor(ctx, a->matrix(n, n, layout::column_major), *swaps).require_ok();
  };
  return {{"", [=] { a->write(work->a.values()); }, run,
           [=] { return work->is_factored_by(a->read(), swaps->read(), 0); }},
          {viennacl_lu(ctx, work), openblas_lu(work)}};
}

}  // namespace

std::vector<bench_case> dense_cases() { return {{"trsm", trsm}, {"lu", lu}}; }

}  // namespace clsolve::bench
