// Frozen: a C++17 program that uses what release 0.2 added to the API.

#include <clsolve/clsolve.hpp>

#include <cmath>
#include <iostream>

int main() try {
  using namespace clsolve;
  const context ctx = context::create_default();
  solver<float> s(ctx, host_matrix<float>::sparse(2, 2, {{0, 0, 1e12F}, {1, 1, 2}}),
                  {solver_method::cg});
  const std::vector<float> b{1e12F, 4};
  std::vector<float> x{1, 0};

  krylov_options options;
  options.use_initial_guess = true;
  options.componentwise = false;
  if (s.solve(b, x, options).iterations() != 0) return 1;

  options.componentwise = true;
  const solver_report report = s.solve(b, x, options);
  const solver_attempt& attempt = report.attempts().at(0);
  const std::optional<double> shift = attempt.shift();
  const bool holds = report.converged() && std::abs(x[1] - 2) < 1e-4 && shift == 0.0 &&
                     attempt.setup_seconds() <= attempt.seconds();
  return holds ? 0 : 1;
} catch (const std::exception& e) {
  std::cerr << e.what() << '\n';
  return 1;
}
