#include "sparse/check_csr.hpp"
#include "sparse/teams.hpp"

namespace clsolve::detail {

void multiply(executor& exec, std::complex<double> alpha, const csr_ref& a, const matrix_ref& x,
              std::complex<double> beta, const matrix_ref& y) {
  require_size(x, a.cols, "x");
  require_size(y, a.rows, "y");
  check_arrays(exec, a);
  exec.check_input(x, "x");
  exec.check_output(y, "y");
  require_distinct(x, y, "x and y");
  if (y.empty()) return;

  const tiles& t = exec.tiles(y.type);
  const extent team = team_size(t, a.rows, a.entries);
  exec.launch(csr_key(family::multiply, a, vectors_layout(x, y)), "multiply",
              {exec.groups_for(t.cpu ? a.rows + a.entries : a.rows * team)},
              {a.offsets,
               a.rows,
               base_of(a),
               a.columns,
               a.values,
               team,
               {y.type, alpha},
               x,
               {y.type, beta},
               y});
}

}  // namespace clsolve::detail
