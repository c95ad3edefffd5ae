#include <clsolve/krylov.hpp>

#include "bench/peers.hpp"
#include "problems/device_csr.hpp"

namespace clsolve::bench {
namespace {

contest ilu0_bicgstab(const context& ctx, int side) {
  const auto work = std::make_shared<const sparse_work>(problems::convection3d<double>(side));
  const auto a = std::make_shared<problems::device_csr<double>>(ctx, work->a);
  const auto b = std::make_shared<buffer<double>>(ctx, work->b);
  const auto x = std::make_shared<buffer<double>>(ctx, work->b);
  const auto run = [=] {
    const ilu<double> m(ctx, a->view);
    const solve_report report =
        bicgstab(ctx, a->view, m, *b, *x, {.relative_tolerance = sparse_work::tolerance});
    if (!report.converged()) throw std::runtime_error(report.message());
  };
  return {{"", [=] { x->write(work->b); }, run, [=] { return work->is_solved_by(x->read()); }},
          {viennacl_bicgstab(ctx, work)}};
}

}  // namespace

std::vector<bench_case> sparse_cases() { return {{"ilu0-bicgstab", 100, ilu0_bicgstab, false}}; }

}  // namespace clsolve::bench
