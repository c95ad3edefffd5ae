// A ViennaCL pipeline, first as it was and then with clsolve's preconditioner and dense solve.

#include <clsolve/viennacl.hpp>

#include <viennacl/linalg/bicgstab.hpp>
#include <viennacl/linalg/direct_solve.hpp>
#include <viennacl/linalg/ilu.hpp>

#include <iostream>

namespace {

using sparse = viennacl::compressed_matrix<float>;
using dense = viennacl::matrix<float>;
using vector = viennacl::vector<float>;

vector before(const sparse& a, const dense& u, const vector& b) {
  const viennacl::linalg::ilu0_precond<sparse> m(a, viennacl::linalg::ilu0_tag());
  vector x = viennacl::linalg::solve(a, b, viennacl::linalg::bicgstab_tag(1e-5), m);
  viennacl::linalg::inplace_solve(u, x, viennacl::linalg::upper_tag());
  return x;
}

vector after(const sparse& a, const dense& u, const vector& b) {
  const clsolve::vcl::ilu0_precond<sparse> m(a, viennacl::linalg::ilu0_tag());
  vector x = viennacl::linalg::solve(a, b, viennacl::linalg::bicgstab_tag(1e-5), m);
  clsolve::vcl::inplace_solve(u, x, viennacl::linalg::upper_tag());
  return x;
}

}  // namespace

int main() try {
  sparse a;
  dense u;
  vector b;
  using rows = std::vector<std::map<unsigned, float>>;
  viennacl::copy(rows{{{0, 4}, {1, 1}, {2, 1}}, {{0, 2}, {1, 4}}, {{0, 1}, {2, 4}}}, a);
  viennacl::copy(std::vector<std::vector<float>>{{2, 1, 1}, {0, 4, 1}, {0, 0, 2}}, u);
  viennacl::copy(std::vector<float>{45, 58, 31}, b);

  std::cout.precision(3);
  for (const auto pipeline : {before, after}) {
    const vector x = pipeline(a, u, b);
    std::cout << "x = " << x[0] << ' ' << x[1] << ' ' << x[2] << '\n';
  }
} catch (const std::exception& e) {
  std::cerr << e.what() << '\n';
  return 1;
}
