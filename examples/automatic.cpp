// Solves a system whose diagonal is all zeros, and shows how the solver went about it.

#include <clsolve/clsolve.hpp>

#include <iostream>

int main() try {
  const auto ctx = clsolve::context::create_default();
  const auto a = clsolve::host_matrix<float>::sparse(
      4, 4, {{0, 1, 2}, {1, 2, 4}, {2, 3, 5}, {3, 0, 1}, {3, 2, -1}});
  clsolve::solver<float> solver(ctx, a);

  std::vector<float> x;
  const clsolve::solver_report report = solver.solve({4, 12, 20, -2}, x);
  for (const clsolve::solver_attempt& attempt : report.attempts())
    std::cout << attempt.description() << ' ' << attempt.reason() << '\n';
  std::cout << report.message() << "\nx =";
  std::cout.precision(4);
  for (const float value : x) std::cout << ' ' << value;
  std::cout << '\n';
  return report.ok() ? 0 : 1;
} catch (const std::exception& e) {
  std::cerr << e.what() << '\n';
  return 1;
}
