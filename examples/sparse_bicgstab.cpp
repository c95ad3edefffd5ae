// Solves a sparse system by BiCGStab, preconditioned with ILU0.

#include <clsolve/clsolve.hpp>

#include <iostream>

int main() try {
  const auto ctx = clsolve::context::create_default();
  clsolve::buffer<std::int32_t> offsets(ctx, {0, 2, 5, 7});
  clsolve::buffer<std::int32_t> columns(ctx, {0, 1, 0, 1, 2, 1, 2});
  clsolve::buffer<float> values(ctx, {4, -1, -2, 4, -1, -2, 4});
  const clsolve::buffer<float> b(ctx, {2, 3, 8});
  clsolve::buffer<float> solution(ctx, 3);

  const auto a = clsolve::csr_view<float>::wrap(ctx, 3, 3, offsets, columns, values);
  const clsolve::ilu<float> m(ctx, a);
  m.status().require_ok();
  const clsolve::solve_report report = clsolve::bicgstab(ctx, a, m, b, solution);
  std::cout << report.message() << '\n';

  const std::vector<float> x = solution.read();
  std::cout << "x = " << x[0] << ' ' << x[1] << ' ' << x[2] << '\n';
  return report.ok() ? 0 : 1;
} catch (const std::exception& e) {
  std::cerr << e.what() << '\n';
  return 1;
}
