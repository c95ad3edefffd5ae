// A mound of gas spreads through a porous layer: Newton's method in an implicit time loop.
// docs/tutorials/time-loop.md walks through it.

#include <clsolve/clsolve.hpp>

#include <cstdio>
#include <iostream>
#include <numeric>

#include "picture.hpp"

namespace {

using field = std::vector<double>;
using matrix = clsolve::host_matrix<double>;

constexpr int side = 65;  // The grid has side * side cells, each h wide.
constexpr int cells = side * side;
constexpr double h = 0.05;

double centre(int index) { return (index - (side - 1) / 2.0) * h; }

// Barenblatt's solution of du/dt = laplacian(u^2) / 16.
field exact(double t) {
  field u;
  for (int cell = 0; cell < cells; ++cell) {
    const double r = std::hypot(centre(cell % side), centre(cell / side));
    u.push_back(std::max(0.0, 1 / std::sqrt(t) - r * r / t));
  }
  return u;
}

// K = -laplacian / 16, with no flow through the walls.
matrix make_diffusion() {
  std::vector<clsolve::triplet<double>> entries;
  const auto join = [&](int i, int j) {
    const double k = 1 / (16 * h * h);
    entries.insert(entries.end(), {{i, i, k}, {j, j, k}, {i, j, -k}, {j, i, -k}});
  };
  for (int cell = 0; cell < cells; ++cell) {
    if (cell % side > 0) join(cell, cell - 1);
    if (cell / side > 0) join(cell, cell - side);
  }
  return matrix::sparse(cells, cells, entries);
}

// Solves u - old + dt K u^2 = 0 for u, or gives nothing if it cannot.
std::optional<field> newton(clsolve::solver<double>& solver, const matrix& k, const field& old,
                            double dt) {
  field u = old;
  for (int iteration = 0; iteration < 6; ++iteration) {
    field residual(cells);
    std::vector<double> jacobian;
    k.for_each([&](std::int64_t row, std::int64_t col, double value) {
      const auto i = static_cast<std::size_t>(row);
      const auto j = static_cast<std::size_t>(col);
      const double identity = i == j ? 1 : 0;
      residual[i] += identity * (u[j] - old[j]) + dt * value * u[j] * u[j];
      jacobian.push_back(identity + dt * value * 2 * u[j]);
    });

    solver.refresh_values(jacobian);
    field correction;
    const auto report = solver.solve(residual, correction);
    if (!report.ok()) {
      std::cerr << report.message() << '\n';
      return std::nullopt;
    }

    double largest = 0;
    for (std::size_t i = 0; i < u.size(); ++i) {
      u[i] -= correction[i];
      largest = std::max(largest, std::abs(correction[i]));
    }
    if (largest < 1e-5) return u;
  }
  return std::nullopt;
}

// Takes u from t to t + dt, in one step if it can.
field advance(clsolve::solver<double>& solver, const matrix& k, const field& u, double t,
              double dt) {
  if (const auto next = newton(solver, k, u, dt)) return *next;
  if (dt < 1e-4) throw std::runtime_error("even the shortest step failed");
  std::printf("t = %.4f: halving a step of %.4f\n", t, dt);
  const field halfway = advance(solver, k, u, t, dt / 2);
  return advance(solver, k, halfway, t + dt / 2, dt / 2);
}

double total(const field& u) { return std::accumulate(u.begin(), u.end(), 0.0); }

std::vector<tutorial::point> middle_row(const field& u) {
  std::vector<tutorial::point> points;
  for (int cell = side / 2 * side; cell < (side / 2 + 1) * side; ++cell)
    points.push_back({centre(cell % side), u[static_cast<std::size_t>(cell)]});
  return points;
}

}  // namespace

int main() try {
  const matrix k = make_diffusion();
  clsolve::solver<double> solver(clsolve::context::create_default(), k);
  tutorial::picture picture("The mound along y = 0: computed (dots) and exact (lines)",
                            {"x", centre(0), centre(side - 1), 0.5}, {"density u", 0, 1.6, 0.5});

  const double dt = 1.0 / 16;
  double t = dt;
  field u = exact(t);
  const double mass = total(u);
  for (const auto& [until, colour] : {std::pair{0.5, "#b2182b"}, {1, "#b86e00"}, {4, "#2166ac"}}) {
    for (; t < until; t += dt) u = advance(solver, k, u, t, dt);

    const field wanted = exact(t);
    double error = 0;
    for (std::size_t i = 0; i < u.size(); ++i) error += std::abs(u[i] - wanted[i]) / mass;
    std::printf("t = %.4f: %.4f%% of the mass, %.1f%% from the exact solution\n", t,
                100 * total(u) / mass, 100 * error);
    if (std::abs(total(u) / mass - 1) > 1e-7) throw std::runtime_error("the mass has changed");
    if (error > 0.05) throw std::runtime_error("u is far from the exact solution");

    picture.line(middle_row(wanted), colour);
    picture.dots(middle_row(u), colour);
    picture.legend("t = " + std::to_string(t).substr(0, 3), colour);
  }
  picture.save("time-loop.svg");
} catch (const std::exception& e) {
  std::cerr << e.what() << '\n';
  return 1;
}
