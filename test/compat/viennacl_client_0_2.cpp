// A ViennaCL program written against the adapter's multigrid.

#include <clsolve/viennacl.hpp>

#include <cmath>
#include <map>

int main() {
  using matrix = viennacl::compressed_matrix<float>;
  matrix a(2, 2);
  viennacl::copy(std::vector<std::map<unsigned, float>>{{{0, 2}}, {{1, 4}}}, a);
  viennacl::vector<float> x(2);
  viennacl::copy(std::vector<float>{2, 8}, x);

  clsolve::vcl::amg_precond<matrix> m(a, viennacl::linalg::amg_tag());
  m.setup();
  m.refresh(a);
  m.apply(x);
  const clsolve::vcl::amg_precond<matrix> with_options(a, clsolve::amg_options());
  const bool holds = std::abs(x[1] - 2.0F) < 1e-5F && m.levels() == 0 && m.size(0) == 2 &&
                     m.tag().get_presmooth_steps() == 2 && with_options.factors().status().ok();
  return holds ? 0 : 1;
}
