// A program written against the Eigen interface of 0.2.

#include <clsolve/eigen.hpp>

namespace {

using matrix = Eigen::SparseMatrix<double>;

template <class Solver>
bool solves(Solver& solver) {
  const matrix a = (Eigen::MatrixXd(2, 2) << 4, 2, 2, 5).finished().sparseView();
  solver.analyzePattern(a);
  solver.factorize(a);
  const Eigen::VectorXd x = solver.compute(a).solve(Eigen::Vector2d(8, 12));
  return solver.info() == Eigen::Success && solver.lastErrorMessage().empty() &&
         x.isApprox(Eigen::Vector2d(1, 2), 1e-7);
}

}  // namespace

int main() {
  namespace ours = clsolve::eigen;
  ours::SparseLU<matrix> lu(clsolve::context::create_default());
  ours::SimplicialLLT<matrix> llt;
  ours::SimplicialLDLT<matrix, Eigen::Upper> ldlt;
  ours::BiCGSTAB<matrix> bicgstab;
  ours::ConjugateGradient<matrix> cg;
  ours::Automatic<matrix> automatic;
  lu.options().match = true;
  automatic.setTolerance(1e-10).setMaxIterations(100).options().estimate_error = false;
  const bool solved = solves(lu) && solves(llt) && solves(ldlt) && solves(bicgstab) && solves(cg) &&
                      solves(automatic);
  const bool reported = automatic.error() <= automatic.tolerance() &&
                        automatic.iterations() <= automatic.maxIterations() &&
                        automatic.reports().size() == 1;
  return solved && reported ? 0 : 1;
}
