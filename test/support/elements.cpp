#include "support/elements.hpp"

#include "problems/problems.hpp"

#include <map>

namespace clsolve::test {
namespace {

using vector3 = std::array<double, 3>;
/// A vector field that is linear in a tetrahedron, by its values at the corners.
using linear_field = std::array<vector3, 4>;
/// The two vertices that a node lies between, in rising order. They are the same at a vertex.
using vertex_pair = std::pair<extent, extent>;

vector3 mixture(double s, const vector3& u, double t, const vector3& v) {
  return {s * u[0] + t * v[0], s * u[1] + t * v[1], s * u[2] + t * v[2]};
}
vector3 cross(const vector3& u, const vector3& v) {
  return {u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]};
}
double inner(const vector3& u, const vector3& v) { return u[0] * v[0] + u[1] * v[1] + u[2] * v[2]; }

struct tetrahedron {
  /// In rising order.
  std::array<extent, 4> corners;
  /// The gradients of the barycentric coordinates.
  std::array<vector3, 4> slopes = {};
  double volume = 0;

  /// The integral of component p of f times component q of g.
  double integral(const linear_field& f, extent p, const linear_field& g, extent q) const {
    double sum = 0;
    for (extent a = 0; a < 4; ++a)
      for (extent b = 0; b < 4; ++b) sum += f.at(a).at(p) * g.at(b).at(q) * (a == b ? 2 : 1);
    return sum * volume / 20;
  }
  double integral(const linear_field& f, const linear_field& g) const {
    return integral(f, 0, g, 0) + integral(f, 1, g, 1) + integral(f, 2, g, 2);
  }
};

/// Kuhn's six tetrahedra in each cell, with the inner vertices moved at random.
struct cube_mesh {
  explicit cube_mesh(extent side) {
    const extent across = side + 1;
    problems::random_source random(1);
    for (extent v = 0; v < across * across * across; ++v) {
      const auto moved = [&](extent k) {
        return static_cast<double>(k) + (k % side == 0 ? 0 : random.uniform(-0.12, 0.12));
      };
      const std::array cell{v % across, v / across % across, v / across / across};
      places.push_back({moved(cell[0]), moved(cell[1]), moved(cell[2])});
      if (std::ranges::max(cell) == side) continue;
      std::array<extent, 3> steps{1, across, across * across};
      for (int k = 0; k < 6; ++k, std::ranges::next_permutation(steps))
        cells.push_back(
            {{v, v + steps[0], v + steps[0] + steps[1], v + 1 + across * (1 + across)}});
    }
    for (tetrahedron& t : cells) measure(t);
  }

  vector3 middle(const vertex_pair& ends) const {
    return mixture(0.5, places[ends.first], 0.5, places[ends.second]);
  }

  std::vector<vector3> places;
  std::vector<tetrahedron> cells;

 private:
  void measure(tetrahedron& t) const {
    for (extent a = 0; a < 4; ++a) {
      const auto to = [&](extent b) {
        return mixture(1, places[t.corners.at((a + b) % 4)], -1, places[t.corners.at((a + 1) % 4)]);
      };
      const vector3 normal = cross(to(2), to(3));
      t.slopes.at(a) = mixture(1 / inner(normal, to(0)), normal, 0, normal);
      t.volume = std::abs(inner(normal, to(0))) / 6;
    }
  }
};

struct shape_function {
  vertex_pair ends;
  /// The gradient of a quadratic function, or an edge function itself.
  linear_field field = {};
  vector3 curl = {};
};

std::vector<shape_function> quadratics(const tetrahedron& t, basis functions) {
  std::vector<shape_function> all;
  for (extent i = 0; i < 4; ++i) {
    for (extent j = i; j < 4; ++j) {
      all.push_back({{t.corners.at(i), t.corners.at(j)}});
      for (extent a = 0; a < 4; ++a) {
        const double on_i = a == j ? 4 : 0;
        const double at_vertex = functions == basis::nodal ? on_i - 1 : 1;
        all.back().field.at(a) = mixture(i == j ? at_vertex : on_i, t.slopes.at(i),
                                         i != j && a == i ? 4 : 0, t.slopes.at(j));
      }
    }
  }
  return all;
}

std::vector<shape_function> whitney_functions(const tetrahedron& t) {
  std::vector<shape_function> all;
  for (extent i = 0; i < 4; ++i) {
    for (extent j = i + 1; j < 4; ++j) {
      all.push_back({{t.corners.at(i), t.corners.at(j)}});
      all.back().field.at(i) = t.slopes.at(j);
      all.back().field.at(j) = mixture(-1, t.slopes.at(i), 0, {});
      all.back().curl = mixture(2, cross(t.slopes.at(i), t.slopes.at(j)), 0, {});
    }
  }
  return all;
}

/// The number of each unknown that is not eliminated, by its node and its component.
class unknown_numbers {
 public:
  unknown_numbers(const cube_mesh& mesh, const body_options& options, bool at_vertices)
      : by_component_(options.by_component) {
    for (const tetrahedron& t : mesh.cells) {
      for (const shape_function& f : quadratics(t, basis::nodal)) {
        const vector3 at = mesh.middle(f.ends);
        if (at[0] == 0 || (!at_vertices && f.ends.first == f.ends.second)) continue;
        for (extent c = 0; c < options.components; ++c)
          if (!options.slides || c != 1 || at[1] != 0) numbers_[key_of(f.ends, c)] = 0;
      }
    }
    extent next = 0;
    for (auto& [key, number] : numbers_) number = next++;
  }

  extent count() const { return std::ssize(numbers_); }
  /// It is negative for one that is eliminated.
  extent of(const vertex_pair& ends, extent component = 0) const {
    const auto found = numbers_.find(key_of(ends, component));
    return found == numbers_.end() ? -1 : found->second;
  }
  void for_each(const std::function<void(extent, const vertex_pair&, extent)>& visit) const {
    for (const auto& [key, number] : numbers_) visit(number, std::get<1>(key), std::get<2>(key));
  }

 private:
  using key_type = std::tuple<extent, vertex_pair, extent>;
  key_type key_of(const vertex_pair& ends, extent component) const {
    return {by_component_ ? component : 0, ends, component};
  }

  bool by_component_;
  std::map<key_type, extent> numbers_;
};

/// With Poisson's ratio 0.25, if there are three components.
void add_stiffness(assembly& a, const unknown_numbers& numbers, extent components,
                   const tetrahedron& t, const shape_function& f, const shape_function& g) {
  for (extent r = 0; r < components; ++r) {
    for (extent c = 0; c < components; ++c) {
      const extent i = numbers.of(f.ends, r);
      const extent j = numbers.of(g.ends, c);
      double entry = r == c ? t.integral(f.field, g.field) : 0;
      if (components > 1)
        entry += t.integral(f.field, r, g.field, c) + t.integral(f.field, c, g.field, r);
      if (i >= 0 && j >= 0) a.add(i, j, entry);
    }
  }
}

}  // namespace

element_problem quadratic_body(extent side, const body_options& options) {
  const cube_mesh mesh(side);
  const unknown_numbers numbers(mesh, options, true);
  const extent n = numbers.count();
  assembly a(n);
  for (const tetrahedron& t : mesh.cells) {
    const std::vector<shape_function> all = quadratics(t, options.functions);
    for (const shape_function& f : all)
      for (const shape_function& g : all) add_stiffness(a, numbers, options.components, t, f, g);
  }
  const extent count = options.components == 1 ? 1 : 6;
  std::vector<double> places(3 * n);
  std::vector<double> modes(count * n);
  numbers.for_each([&](extent i, const vertex_pair& ends, extent c) {
    const vector3 at = mesh.middle(ends);
    for (extent d = 0; d < 3; ++d) places[i + d * n] = at.at(d);
    if (options.functions == basis::hierarchical && ends.first != ends.second) return;
    modes[i + c * n] = 1;
    for (extent d = 3; d < count; ++d) {
      vector3 axis{};
      axis.at(d - 3) = 1;
      modes[i + d * n] = cross(axis, at).at(c);
    }
  });
  return {std::move(a), host_matrix<double>::dense(n, 3, places),
          host_matrix<double>::dense(n, count, modes)};
}

element_problem edge_elements(extent side, std::complex<double> mass) {
  const cube_mesh mesh(side);
  const unknown_numbers numbers(mesh, {}, false);
  assembly a(numbers.count());
  for (const tetrahedron& t : mesh.cells) {
    const std::vector<shape_function> all = whitney_functions(t);
    for (const shape_function& f : all)
      for (const shape_function& g : all)
        if (numbers.of(f.ends) >= 0 && numbers.of(g.ends) >= 0)
          a.add(numbers.of(f.ends), numbers.of(g.ends),
                t.volume * inner(f.curl, g.curl) + mass * t.integral(f.field, g.field));
  }
  std::vector<triplet<double>> gradient;
  numbers.for_each([&](extent i, const vertex_pair& ends, extent /*component*/) {
    const auto row = static_cast<std::int32_t>(i);
    gradient.push_back({row, static_cast<std::int32_t>(ends.first), -1});
    gradient.push_back({row, static_cast<std::int32_t>(ends.second), 1});
  });
  const extent vertices = std::ssize(mesh.places);
  std::vector<double> places;
  for (extent d = 0; d < 3; ++d)
    for (const vector3& at : mesh.places) places.push_back(at.at(d));
  return {std::move(a), host_matrix<double>::dense(vertices, 3, places),
          host_matrix<double>::sparse(numbers.count(), vertices, gradient)};
}

}  // namespace clsolve::test
