#include "sparse/multiply.hpp"

#include "sparse/check_csr.hpp"
#include "sparse/teams.hpp"

namespace clsolve::detail {
namespace {

void launch_product(executor& exec, family kind, std::complex<double> alpha, const csr_ref& a,
                    const matrix_ref& x, std::complex<double> beta, const matrix_ref& y) {
  require_size(x, a.cols, "x");
  require_size(y, a.rows, "y");
  check_arrays(exec, a);
  exec.check_input(x, "x");
  exec.check_output(y, "y");
  require_distinct(x, y, "x and y");
  if (y.empty()) return;

  const tiles& t = exec.tiles(y.type);
  const auto launch = [&](std::string_view kernel, extent groups, const auto&... more) {
    exec.launch(csr_key(kind, a, vectors_layout(x, y)), kernel, {groups},
                {a.offsets, a.rows, base_of(a), a.columns, a.values, x, more...});
  };
  const extent team = team_size(t, a.rows, a.entries);
  const extent block = t.cpu ? exec.profile().task_size : std::max<extent>(t.group, 32 * team);
  const bool skewed = a.longest_row >= 4 * block;
  const scratch sums(exec, y.type, skewed ? a.entries / block : 0);
  launch("sum_blocks", sums.ref().rows, block, sums.memory());
  launch("multiply", exec.groups_for(t.cpu ? a.rows + a.entries : a.rows * team),
         skewed ? block : a.longest_row + 1, sums.memory(), team, argument(y.type, alpha),
         argument(y.type, beta), y);
}

}  // namespace

void multiply(executor& exec, std::complex<double> alpha, const csr_ref& a, const matrix_ref& x,
              std::complex<double> beta, const matrix_ref& y) {
  launch_product(exec, family::multiply, alpha, a, x, beta, y);
}

void multiply_moduli(executor& exec, const csr_ref& a, const matrix_ref& x, const matrix_ref& y) {
  launch_product(exec, family::multiply_moduli, 1, a, x, 0, y);
}

}  // namespace clsolve::detail
