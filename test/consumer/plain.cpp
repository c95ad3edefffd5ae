#include <clsolve/clsolve.hpp>

#include <iostream>

int main() try {
  const auto ctx = clsolve::context::create_default();
  clsolve::solver<float> solver(ctx, clsolve::host_matrix<float>::dense(2, 2, {2, 1, 1, 4}));
  std::vector<float> x;
  if (!solver.solve({4, 9}, x).ok()) return 1;
  std::cout << "x = " << x[0] << ' ' << x[1] << '\n';
  (void)solver.solve({4}, x);
  return 1;
} catch (const clsolve::error& e) {
  // The exception's type has crossed from the library.
  return e.code() == clsolve::error_code::invalid_argument ? 0 : 1;
}
