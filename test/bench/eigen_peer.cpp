#include "bench/peers.hpp"

#include <Eigen/LU>

namespace clsolve::bench {
namespace {

/// The factors stay on the stack, so Eigen is spared writing them back.
template <int N>
entrant batch_lu(const shared<batch_work>& work) {
  using matrix = Eigen::Matrix<double, N, N>;
  using vector = Eigen::Matrix<double, N, 1>;
  const auto x = std::make_shared<std::vector<double>>();
  const auto run = [=] {
#pragma omp parallel for
    for (int64_t k = 0; k < work->count; ++k) {
      const Eigen::Map<const matrix> a(&work->a[k * N * N]);
      const Eigen::PartialPivLU<matrix> lu(a);
      Eigen::Map<vector> solution(&(*x)[k * N]);
      solution = lu.solve(Eigen::Map<const vector>(&work->b[k * N]));
    }
  };
  return {"fixed size, OpenMP", [=] { *x = work->b; }, run, [=] { return work->is_solved_by(*x); }};
}

}  // namespace

peer eigen_batch_lu(const shared<batch_work>& work) {
  return {"eigen", {work->n == 8 ? batch_lu<8>(work) : batch_lu<32>(work)}};
}

}  // namespace clsolve::bench
