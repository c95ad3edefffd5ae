#include "systems.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace {

using offset = std::array<int, 3>;
using adder = test_system::adder;

/// Calls `visit` with each offset of up to `reach` in each direction, and the node there or -1.
void for_neighbours(const test_system& s, int node, int reach,
                    const std::function<void(const offset&, int)>& visit) {
  const offset here = s.place_of(node);
  const int depth = s.is_plane ? 0 : reach;
  for (int z = -depth; z <= depth; ++z) {
    for (int y = -reach; y <= reach; ++y) {
      for (int x = -reach; x <= reach; ++x) {
        const auto inside = [&](int at) { return at >= 0 && at < s.side; };
        const bool exists = inside(here[0] + x) && inside(here[1] + y) && inside(here[2] + z);
        visit({x, y, z}, exists ? node + x + s.side * (y + s.side * z) : -1);
      }
    }
  }
}

struct diffusion {
  /// The weight of a link to the boundary, and the speed of an upwind difference.
  double boundary = 1;
  double wind = 0;
  /// The weight of the links across the middle, beyond which there is then no boundary.
  double middle = 1;
  /// The weight of the links within cubes of five nodes a side, which lie three nodes apart.
  double inclusions = 1;
  /// Those are instead among three nodes in ten, which lie at random.
  bool is_speckled = false;

  void operator()(const test_system& s, int node, int step, const adder& add) const {
    const int x = s.place_of(node)[0];
    const auto is_included = [&](int some) {
      if (is_speckled) return std::fmod(std::abs(1e4 * std::sin(some)), 1) < 0.3;
      return std::ranges::all_of(s.place_of(some), [](int at) { return (at + 6) % 8 < 5; });
    };
    for_neighbours(s, node, 1, [&](const offset& d, int other) {
      if (std::abs(d[0]) + std::abs(d[1]) + std::abs(d[2]) != 1) return;
      if (other < 0) return add(node, node, middle != 1 && 2 * x >= s.side ? 0 : boundary);
      const bool crosses = (2 * x < s.side) != (2 * (x + d[0]) < s.side);
      const double material = is_included(node) && is_included(other) ? inclusions : 1;
      const double weight = (crosses ? middle : material) * (1 + step * std::abs(d[1]) / 2.0);
      const double upwind = d[0] + d[2] < 0 ? wind : 0;
      add(node, node, weight + upwind);
      add(node, other, -weight - upwind);
    });
  }
};

/// Poisson's equation, in which one node also follows a distant one. Only that row is unsymmetric.
void follower(const test_system& s, int node, int step, const adder& add) {
  diffusion{}(s, node, step, add);
  if (node != s.nodes() / 3 + 10) return;
  add(node, node, 50);
  add(node, 2 * node, -50);
}

/// A short step in time, whose connections are all weak.
void short_step(const test_system& s, int node, int step, const adder& add) {
  diffusion{}(s, node, step, add);
  add(node, node, 20);
}

/// A floating body whose diagonal was saved with twelve digits.
void rounded(const test_system& s, int node, int step, const adder& add) {
  diffusion{.boundary = 0}(s, node, step, add);
  add(node, node, 1e-12 * std::sin(node));
}

/// Springs between all neighbours. The face x = 0 may be held by more.
struct lattice {
  bool is_held = true;

  void operator()(const test_system& s, int node, int step, const adder& add) const {
    for_neighbours(s, node, 1, [&](const offset& d, int other) {
      if (other == node || (other < 0 && (!is_held || s.place_of(node)[0] + d[0] >= 0))) return;
      const double stiffness =
          (1.0 + step * d[1] * d[1]) / (d[0] * d[0] + d[1] * d[1] + d[2] * d[2]);
      for (int k = 0; k < 9; ++k) {
        const double value = stiffness * d.at(k / 3) * d.at(k % 3);
        add(3 * node + k / 3, 3 * node + k % 3, value);
        if (other >= 0) add(3 * node + k / 3, 3 * other + k % 3, -value);
      }
    });
  }
};

/// The entry of a line of quadratic elements, whose ends are the even nodes.
double along_line(const std::array<double, 9>& element, int i, int j, int side) {
  double sum = 0;
  for (int first = 0; first + 2 < side; first += 2)
    if (std::min(i, j) >= first && std::max(i, j) <= first + 2)
      sum += element.at(3 * (i - first) + j - first);
  return sum;
}

/// Laplace's operator and a little mass, in nine-node elements.
void quadratic(const test_system& s, int node, int step, const adder& add) {
  const offset at = s.place_of(node);
  for_neighbours(s, node, 2, [&](const offset& d, int other) {
    const auto stiffness = [&](int k) {
      return along_line({7, -8, 1, -8, 16, -8, 1, -8, 7}, at.at(k), at.at(k) + d.at(k), s.side);
    };
    const auto mass = [&](int k) {
      return along_line({4, 2, -1, 2, 16, 2, -1, 2, 4}, at.at(k), at.at(k) + d.at(k), s.side);
    };
    if (other >= 0 && mass(0) * mass(1) != 0)
      add(node, other,
          stiffness(0) * mass(1) + mass(0) * stiffness(1) + 1e-3 * (1 + step) * mass(0) * mass(1));
  });
}

}  // namespace

test_system::test_system(const std::string& name, int nodes_in_a_line)
    : side(nodes_in_a_line),
      is_plane(name == "quadratic"),
      block_size(name.ends_with("lattice") ? 3 : 1) {
  const std::map<std::string, std::function<void(const test_system&, int, int, const adder&)>> all{
      {"poisson", diffusion{}},
      {"floating", diffusion{.boundary = 0}},
      {"drifting", diffusion{.boundary = 0, .wind = 2e-4}},
      {"penalty", diffusion{.boundary = 1e20}},
      {"wind", diffusion{.wind = 3}},
      {"weak_link", diffusion{.middle = 1e-9}},
      {"inclusions", diffusion{.inclusions = 1e6}},
      {"speckles", diffusion{.inclusions = 1e6, .is_speckled = true}},
      {"follower", follower},
      {"short_step", short_step},
      {"rounded", rounded},
      {"lattice", lattice{}},
      {"free_lattice", lattice{.is_held = false}},
      {"quadratic", quadratic}};
  assemble = [shape = *this, rows = all.at(name)](int node, int step, const adder& add) {
    rows(shape, node, step, add);
  };
}
