#include <clsolve/buffer.hpp>

#include "bench/peers.hpp"

#include <clblast.h>

namespace clsolve::bench {
namespace {

entrant trsm(const context& ctx, const shared<triangular_work<double>>& work, bool by_rows) {
  const std::size_t n = work->n;
  const std::size_t count = work->count;
  const auto l = std::make_shared<buffer<double>>(ctx, work->l.size());
  const auto x = std::make_shared<buffer<double>>(ctx, work->b.size());
  const auto prepare = [=] {
    l->write(by_rows ? transposed(work->l, n, n) : work->l);
    x->write(by_rows ? transposed(work->b, n, count) : work->b);
  };
  const auto run = [=] {
    using namespace clblast;
    cl_command_queue queue = ctx.queue();
    const StatusCode status =
        Trsm<double>(by_rows ? Layout::kRowMajor : Layout::kColMajor, Side::kLeft, Triangle::kLower,
                     Transpose::kNo, Diagonal::kNonUnit, n, count, 1, l->handle(), 0, n,
                     x->handle(), 0, by_rows ? count : n, &queue);
    if (status != StatusCode::kSuccess)
      throw std::runtime_error("CLBlast failed with " + std::to_string(static_cast<int>(status)));
    ctx.finish();
  };
  return {by_rows ? "row-major" : "column-major", prepare, run, [=] {
            return work->is_solved_by(by_rows ? transposed(x->read(), count, n) : x->read());
          }};
}

}  // namespace

peer clblast_trsm(const context& ctx, const shared<triangular_work<double>>& work) {
  return {"clblast", {trsm(ctx, work, false), trsm(ctx, work, true)}};
}

}  // namespace clsolve::bench
