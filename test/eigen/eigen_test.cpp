#include <clsolve/eigen.hpp>

#include <Eigen/LU>
#include <boost/test/unit_test.hpp>

namespace clsolve::test {
namespace {

using by_columns = Eigen::SparseMatrix<double>;
using complex_by_rows = Eigen::SparseMatrix<std::complex<double>, Eigen::RowMajor, std::int64_t>;
constexpr int order = 30;

/// It is left uncompressed.
template <class Matrix>
Matrix chain(typename Matrix::Scalar below, typename Matrix::Scalar above, double diagonal = 4) {
  Matrix a(order, order);
  a.reserve(Eigen::VectorXi::Constant(order, 5));
  for (int i = 0; i < order; ++i) {
    a.insert(i, i) = diagonal + i % 3;
    a.insert((i + 7) % order, i) = i + 7 < order ? below : above;
    a.insert(i, (i + 7) % order) = i + 7 < order ? above : below;
  }
  return a;
}

/// Against Eigen's dense LU of `whole`.
template <class Solver, class Matrix>
void check_solves(const Solver& solver, const Matrix& whole) {
  using dense = Eigen::Matrix<typename Matrix::Scalar, Eigen::Dynamic, Eigen::Dynamic>;
  BOOST_TEST_REQUIRE(solver.info() == Eigen::Success, solver.lastErrorMessage());
  const dense b = dense::Random(order, 3);
  const dense x = solver.solve(b);
  BOOST_TEST(solver.info() == Eigen::Success);
  BOOST_TEST(x.isApprox(dense(whole).partialPivLu().solve(b), 1e-7));
}

}  // namespace

BOOST_AUTO_TEST_CASE(both_orders_maps_and_uncompressed_matrices) {
  auto a = chain<by_columns>(-1, 2);
  BOOST_TEST(!a.isCompressed());
  check_solves(eigen::SparseLU<by_columns>(a), a);
  check_solves(eigen::BiCGSTAB<by_columns, Eigen::IncompleteLUT<double>>(a), a);
  a.makeCompressed();
  const Eigen::Map<const by_columns> map(order, order, a.nonZeros(), a.outerIndexPtr(),
                                         a.innerIndexPtr(), a.valuePtr());
  check_solves(eigen::Automatic<by_columns>(map), a);
  check_solves(eigen::SparseLU<by_columns>(a.transpose()), by_columns(a.transpose()));
  const auto c = chain<complex_by_rows>({1, 1}, {0, -2});
  check_solves(eigen::SparseLU<complex_by_rows>(c), c);
}

BOOST_AUTO_TEST_CASE(symmetric_solvers_read_only_their_triangle) {
  const auto a = chain<by_columns>(-1, 1.5);
  check_solves(eigen::SimplicialLLT<by_columns>(a), chain<by_columns>(-1, -1));
  check_solves(eigen::ConjugateGradient<by_columns, Eigen::Upper>(a), chain<by_columns>(1.5, 1.5));
  check_solves(eigen::SimplicialLDLT<complex_by_rows>(chain<complex_by_rows>({1, 2}, 9, -1)),
               chain<complex_by_rows>({1, 2}, {1, -2}, -1));
}

BOOST_AUTO_TEST_CASE(phases_take_new_values_and_new_patterns) {
  eigen::SparseLU<by_columns> lu;
  lu.analyzePattern(chain<by_columns>(0, 0));
  for (const double above : {2.0, -3.0}) {
    lu.factorize(chain<by_columns>(-1, above));
    check_solves(lu, chain<by_columns>(-1, above));
  }
  auto wider = chain<by_columns>(1, 1);
  wider.insert(0, 1) = 3;
  check_solves(lu.compute(wider), wider);

  const by_columns identity = lu.solve(wider);
  BOOST_TEST(Eigen::MatrixXd(identity).isIdentity(1e-12));
  Eigen::VectorXd in_place = wider * Eigen::VectorXd::Ones(order);
  in_place = lu.solve(in_place);
  BOOST_TEST(in_place.isOnes(1e-12));
}

BOOST_AUTO_TEST_CASE(an_iteration_has_a_guess_a_limit_and_its_figures) {
  const auto a = chain<by_columns>(-1, 2);
  const Eigen::VectorXd exact = Eigen::VectorXd::LinSpaced(order, 1, 2);
  const Eigen::VectorXd b = a * exact;
  eigen::BiCGSTAB<by_columns> solver;
  solver.options().preconditioner = preconditioner_kind::none;
  Eigen::VectorXd x = solver.setMaxIterations(1).compute(a).solve(b);
  BOOST_TEST(solver.info() == Eigen::NoConvergence);
  BOOST_TEST(solver.error() > solver.tolerance());
  x = solver.solveWithGuess(b, exact);
  BOOST_TEST(solver.info() == Eigen::Success);
  BOOST_TEST(solver.iterations() == 0);
  x = solver.setMaxIterations(200).setTolerance(1e-12).solve(b);
  BOOST_TEST(x.isApprox(exact, 1e-10));
}

BOOST_AUTO_TEST_CASE(failures_show_in_info_and_in_x) {
  const Eigen::VectorXd b = Eigen::VectorXd::LinSpaced(order, 1, 2);
  BOOST_TEST(eigen::SimplicialLLT<by_columns>(chain<by_columns>(5, 5)).info() ==
             Eigen::NumericalIssue);
  BOOST_TEST(eigen::SparseLU<by_columns>(by_columns(3, 4)).info() == Eigen::InvalidInput);

  Eigen::MatrixXd twins(chain<by_columns>(-1, 2));
  twins.row(3) = twins.row(10);
  eigen::SparseLU<by_columns> lu(twins.sparseView());
  BOOST_TEST(lu.info() == Eigen::NumericalIssue);
  BOOST_TEST(Eigen::VectorXd(lu.solve(b)).hasNaN());
  check_solves(lu.compute(chain<by_columns>(-1, 2)), chain<by_columns>(-1, 2));
}

}  // namespace clsolve::test
