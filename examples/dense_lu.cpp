// Solves a dense system by LU with partial pivoting.

#include <clsolve/clsolve.hpp>

#include <iostream>

int main() try {
  const auto ctx = clsolve::context::create_default();
  clsolve::buffer<float> values(ctx, {0, 2, 1, 4, 1, 0, 2, 0, 4});
  clsolve::buffer<float> b(ctx, {7, 6, 14});
  clsolve::buffer<std::int32_t> swaps(ctx, 3);

  const auto a = values.matrix(3, 3, clsolve::layout::row_major);
  clsolve::lu_factor(ctx, a, swaps).require_ok();
  clsolve::lu_solve(ctx, a, swaps, b);

  const std::vector<float> x = b.read();
  std::cout << "x = " << x[0] << ' ' << x[1] << ' ' << x[2] << '\n';
} catch (const std::exception& e) {
  std::cerr << e.what() << '\n';
  return 1;
}
