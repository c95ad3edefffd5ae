#include "bench/peers.hpp"

#include <Eigen/IterativeLinearSolvers>
#include <Eigen/LU>
#include <Eigen/SparseCholesky>
#include <Eigen/SparseLU>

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

using by_columns = Eigen::SparseMatrix<double>;
using by_rows = Eigen::SparseMatrix<double, Eigen::RowMajor>;

template <class Solver>
peer sparse_solve(const shared<sparse_work>& work, const char* settings) {
  const host_matrix<double>& given = work->a;
  const auto a = std::make_shared<typename Solver::MatrixType>(Eigen::Map<const by_rows>(
      given.rows(), given.cols(), std::ssize(given.values()), given.offsets().data(),
      given.columns().data(), given.values().data()));
  const auto x = std::make_shared<std::vector<double>>(work->b.size());
  const auto run = [=] {
    Solver solver(*a);
    if (solver.info() != Eigen::Success) return;
    // The margin is for the drift of the true residual from the method's own.
    if constexpr (requires { solver.tolerance(); })
      solver.setTolerance(0.95 * sparse_work::tolerance);
    Eigen::VectorXd::Map(x->data(), a->rows()) =
        solver.solve(Eigen::VectorXd::Map(work->b.data(), a->rows()));
  };
  return {
      "eigen",
      {{settings, [=] { std::ranges::fill(*x, 0); }, run, [=] { return work->is_solved_by(*x); }}}};
}

}  // namespace

peer eigen_batch_lu(const shared<batch_work>& work) {
  if (work->n == 128) return {"eigen", {batch_lu<128>(work)}};
  return {"eigen", {work->n == 8 ? batch_lu<8>(work) : batch_lu<32>(work)}};
}

peer eigen_sparse_lu(const shared<sparse_work>& work) {
  return sparse_solve<Eigen::SparseLU<by_columns>>(work, "SparseLU");
}

peer eigen_sparse_ldl(const shared<sparse_work>& work) {
  return sparse_solve<Eigen::SimplicialLDLT<by_columns>>(work, "SimplicialLDLT");
}

peer eigen_cg(const shared<sparse_work>& work) {
  // Only in this form is its product shared among threads.
  return sparse_solve<Eigen::ConjugateGradient<by_rows, Eigen::Lower | Eigen::Upper>>(
      work, "CG with Jacobi, OpenMP");
}

}  // namespace clsolve::bench
