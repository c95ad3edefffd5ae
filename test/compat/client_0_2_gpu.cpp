// A program written against what version 0.3 added for GPUs. It never changes.

#include <clsolve/clsolve.hpp>

#include <iostream>

int main() try {
  using namespace clsolve;
  const auto a =
      host_matrix<float>::csr(3, 3, {0, 2, 5, 7}, {0, 1, 0, 1, 2, 1, 2}, {4, 1, 1, 4, 1, 1, 4});
  const preparation order = multicolour(a);
  solver_options options;
  options.method = solver_method::cg;
  options.ordering = ordering::multicolour;
  std::vector<float> x;
  const solver_report report =
      solver<float>(context::create_default(), a, options).solve({5, 6, 5}, x);
  const bool solved = report.ok() && std::abs(x.at(1) - 1) < 1e-4F;
  const bool coloured = report.attempts().at(0).ordering() == ordering::multicolour;
  const context ctx = context::create_default();
  buffer<float> dense(ctx, {1, 2, 3, 4});
  buffer<std::int32_t> swaps(ctx, 2);
  const bool factored =
      lu_factor_tournament(ctx, dense.matrix(2, 2, layout::column_major), swaps).ok();
  return factored && solved && coloured && order.row_order().at(1) != 1 ? 0 : 1;
} catch (const std::exception& e) {
  std::cerr << e.what() << '\n';
  return 1;
}
