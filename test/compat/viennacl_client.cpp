// Frozen: a C++17 program that uses the whole ViennaCL adapter of release 0.1.

#include <clsolve/viennacl.hpp>

#include <viennacl/linalg/bicgstab.hpp>
#include <viennacl/linalg/cg.hpp>
#include <viennacl/linalg/gmres.hpp>
#include <viennacl/matrix_proxy.hpp>
#include <viennacl/vector_proxy.hpp>

#include <iostream>

namespace {

namespace vcl = clsolve::vcl;
namespace linalg = viennacl::linalg;
using sparse = viennacl::compressed_matrix<float>;
using vector = viennacl::vector<float>;

void expect(bool holds, int line = __builtin_LINE()) {
  if (!holds) throw std::logic_error("the check at line " + std::to_string(line) + " failed");
}

vector pair_of(float first, float second) {
  vector x(2);
  viennacl::copy(std::vector<float>{first, second}, x);
  return x;
}

bool is_one_two(const vector& x) { return std::abs(x[0] - 1) + std::abs(x[1] - 2) < 1e-3; }

}  // namespace

int main() try {
  viennacl::matrix<float> a;
  sparse s;
  viennacl::copy(std::vector<std::vector<float>>{{4, 2}, {2, 5}}, a);
  viennacl::copy(std::vector<std::map<unsigned, float>>{{{0, 4}, {1, 2}}, {{0, 2}, {1, 5}}}, s);
  const vector b = pair_of(8, 12);
  vector x = pair_of(4, 12);
  const clsolve::context ctx = vcl::context_of(a, s, b);
  expect(clsolve::has_sorted_rows(ctx, vcl::view(s)) && vcl::view(b).size() == 2);
  expect(vcl::view(a).col_stride() == vcl::view(viennacl::trans(a)).row_stride());

  vcl::inplace_solve(a, x, linalg::lower_tag());
  expect(is_one_two(x));
  expect(is_one_two(vcl::solve(s, pair_of(8, 10), linalg::upper_tag())));
  expect(is_one_two(vcl::solve(viennacl::trans(a), pair_of(1, 4), linalg::unit_lower_tag())));
  expect(is_one_two(vcl::solve(viennacl::trans(s), pair_of(5, 2), linalg::unit_upper_tag())));

  const viennacl::range all(0, 2);
  const viennacl::slice each(0, 1, 2);
  clsolve::copy(ctx, vcl::view(pair_of(4, 12)), vcl::view(viennacl::project(x, each)));
  vcl::inplace_solve(viennacl::project(a, each, each), viennacl::project(x, all),
                     linalg::lower_tag());
  expect(is_one_two(x));
  viennacl::matrix<float> both = vcl::solve(viennacl::project(a, all, all), a, linalg::lower_tag());
  vcl::inplace_solve(a, viennacl::trans(both), linalg::unit_upper_tag());
  expect(std::abs(float(both(1, 0)) + 1.6F) < 1e-3);

  const vcl::lu_pivots pivots = vcl::lu_factorize(a);
  x = b;
  vcl::lu_substitute(a, pivots, x);
  expect(pivots.status().ok() && pivots.swaps().size() == 2 && is_one_two(x));

  vcl::ilu0_precond<sparse> lu(s, linalg::ilu0_tag());
  lu.refresh(s);
  expect(is_one_two(linalg::solve(s, b, linalg::gmres_tag(1e-5), lu)));
  // ViennaCL's BiCGStab divides by zero if the preconditioner is exact.
  clsolve::ic_options shifted;
  shifted.shift = 0.5;
  const vcl::ichol0_precond<sparse> rough(s, shifted);
  expect(is_one_two(linalg::solve(s, b, linalg::bicgstab_tag(1e-4), rough)));
  expect(vcl::ilu0_precond<sparse>(s, clsolve::ilu_options()).factors().boosted_pivots() == 0);
  const vcl::ichol0_precond<sparse> cholesky(s, linalg::ichol0_tag());
  expect(is_one_two(linalg::solve(s, b, linalg::cg_tag(1e-5), cholesky)));
  x = b;
  vcl::ichol0_precond<sparse>(s).apply(x);
  expect(is_one_two(x));
} catch (const std::exception& e) {
  std::cerr << e.what() << '\n';
  return 1;
}
