// Poisson's equation on a plate with a hole, by linear finite elements.
// docs/tutorials/finite-elements.md walks through it.

#include <clsolve/clsolve.hpp>

#include <cstdio>
#include <iostream>

#include "picture.hpp"

namespace {

using tutorial::pi;
using tutorial::point;

double exact(point p) { return std::sin(pi * p.x) * std::sin(pi * p.y); }
double source(point p) { return 2 * pi * pi * exact(p); }

struct mesh {
  std::vector<point> nodes;
  std::vector<bool> on_boundary;
  std::vector<std::array<std::size_t, 3>> triangles;
};

// Layers of triangles between a round hole and a rim with five lobes.
mesh make_mesh(std::size_t layers) {
  const std::size_t spokes = 8 * layers;
  const auto node = [&](std::size_t i, std::size_t j) { return i * spokes + j % spokes; };
  mesh m;
  for (std::size_t i = 0; i <= layers; ++i) {
    for (std::size_t j = 0; j < spokes; ++j) {
      const double angle = 2 * pi * static_cast<double>(j) / static_cast<double>(spokes);
      const double outwards = static_cast<double>(i) / static_cast<double>(layers);
      const double radius = 0.3 + outwards * (0.7 + 0.12 * std::sin(5 * angle));
      m.nodes.push_back({radius * std::cos(angle), radius * std::sin(angle)});
      m.on_boundary.push_back(i == 0 || i == layers);
      if (i == layers) continue;
      m.triangles.push_back({node(i, j), node(i + 1, j), node(i + 1, j + 1)});
      m.triangles.push_back({node(i, j), node(i + 1, j + 1), node(i, j + 1)});
    }
  }
  return m;
}

struct linear_system {
  clsolve::host_matrix<double> a;
  std::vector<double> b;
};

linear_system assemble(const mesh& m) {
  std::vector<clsolve::triplet<double>> entries;
  std::vector<double> b(m.nodes.size());
  const auto add = [&](std::size_t row, std::size_t col, double value) {
    if (m.on_boundary[row]) return;
    if (m.on_boundary[col])
      b[row] -= value * exact(m.nodes[col]);
    else
      entries.push_back({static_cast<std::int32_t>(row), static_cast<std::int32_t>(col), value});
  };

  for (const auto& corner : m.triangles) {
    std::array<point, 3> edge;  // Edge i faces corner i.
    for (std::size_t i = 0; i < 3; ++i) {
      const point from = m.nodes[corner[(i + 1) % 3]];
      const point to = m.nodes[corner[(i + 2) % 3]];
      edge[i] = {to.x - from.x, to.y - from.y};
    }
    const double area = (edge[0].x * edge[1].y - edge[0].y * edge[1].x) / 2;
    for (std::size_t i = 0; i < 3; ++i) {
      b[corner[i]] += source(m.nodes[corner[i]]) * area / 3;
      for (std::size_t j = 0; j < 3; ++j)
        add(corner[i], corner[j], (edge[i].x * edge[j].x + edge[i].y * edge[j].y) / (4 * area));
    }
  }

  for (std::size_t i = 0; i < b.size(); ++i) {
    if (!m.on_boundary[i]) continue;
    entries.push_back({static_cast<std::int32_t>(i), static_cast<std::int32_t>(i), 1});
    b[i] = exact(m.nodes[i]);
  }
  const auto n = static_cast<std::int64_t>(b.size());
  return {clsolve::host_matrix<double>::sparse(n, n, entries), b};
}

void draw(const mesh& m, const std::vector<double>& u) {
  tutorial::picture picture("The solution on the coarsest mesh", {"x", -1.2, 1.2, 0.5},
                            {"y", -1.2, 1.2, 0.5}, 400);
  picture.colour_scale({"u", -1, 1, 0.5});
  for (const auto& [i, j, k] : m.triangles)
    picture.triangle({m.nodes[i], m.nodes[j], m.nodes[k]}, (u[i] + u[j] + u[k]) / 3);
  picture.save("finite-elements.svg");
}

}  // namespace

int main() try {
  const auto ctx = clsolve::context::create_default();
  double previous_error = 0;
  for (const std::size_t layers : {6U, 12U, 24U, 48U}) {
    const mesh m = make_mesh(layers);
    const auto [a, b] = assemble(m);

    clsolve::solver<double> solver(ctx, a);
    std::vector<double> u;
    const auto report = solver.solve(b, u);
    if (!report.ok()) throw std::runtime_error(report.message());
    if (report.forward_error().value_or(1) > 1e-5)
      throw std::runtime_error("u has too few correct digits");

    double error = 0;
    for (std::size_t i = 0; i < u.size(); ++i)
      error = std::max(error, std::abs(u[i] - exact(m.nodes[i])));
    std::printf("%5zu nodes: largest error %.1e", u.size(), error);
    if (previous_error == 0) {
      std::printf("\n");
      draw(m, u);
    } else {
      const double ratio = previous_error / error;
      std::printf(", %.1f times smaller\n", ratio);
      if (ratio < 3.5) throw std::runtime_error("the error did not fall fourfold");
    }
    previous_error = error;
  }
} catch (const std::exception& e) {
  std::cerr << e.what() << '\n';
  return 1;
}
