#pragma once

#include "support/sparse.hpp"

#include "problems/residual.hpp"

// Small discretised problems, and the check of a solve against a known solution.

namespace clsolve::test {

/// Collects a matrix's entries in double precision.
class assembly {
 public:
  explicit assembly(extent size) : size_(size) {}

  void add(extent i, extent j, std::complex<double> value) {
    entries_.push_back({static_cast<std::int32_t>(i), static_cast<std::int32_t>(j), value});
  }
  /// A conductance between two unknowns.
  void join(extent i, extent j, double weight) {
    add(i, i, weight);
    add(j, j, weight);
    add(i, j, -weight);
    add(j, i, -weight);
  }

  template <class T>
  host_matrix<T> matrix(double scale = 1) const {
    std::vector<triplet<T>> narrowed;
    narrowed.reserve(entries_.size());
    for (const auto& [i, j, value] : entries_) narrowed.push_back({i, j, narrow<T>(value * scale)});
    return host_matrix<T>::sparse(size_, size_, narrowed);
  }

 private:
  extent size_;
  std::vector<triplet<std::complex<double>>> entries_;
};

/// The conductance between cell (x, y) and the one before it, along x or else along y.
using conductances = std::function<double(extent x, extent y, bool along_x)>;
inline double uniform_conductance(extent /*x*/, extent /*y*/, bool /*along_x*/) { return 1; }

/// Five points on a square, whose first column is held by springs of this strength.
inline assembly diffusion(extent side, double held, const conductances& k = uniform_conductance) {
  assembly a(side * side);
  for (extent y = 0; y < side; ++y) {
    a.add(y * side, y * side, held);
    for (extent x = 0; x < side; ++x) {
      if (x > 0) a.join(y * side + x, y * side + x - 1, k(x, y, true));
      if (y > 0) a.join(y * side + x, (y - 1) * side + x, k(x, y, false));
    }
  }
  return a;
}

/// A cantilever of springs between all neighbouring nodes of a lattice, in 2 or 3 dimensions.
struct spring_lattice {
  spring_lattice(extent length, extent width, extent dimensions)
      : nodes(length * width * (dimensions == 3 ? width : 1)), stiffness(nodes * dimensions) {
    const auto place = [&](extent node) {
      return std::array{node % length, node / length % width, node / length / width};
    };
    std::vector<double> places(nodes * dimensions);
    for (extent p = 0; p < nodes; ++p) {
      for (extent d = 0; d < dimensions; ++d) {
        places[p + d * nodes] = static_cast<double>(place(p).at(d));
        if (place(p)[0] == 0) stiffness.add(p * dimensions + d, p * dimensions + d, 4);
      }
      for (extent q = 0; q < p; ++q) add_spring(p, q, place(p), place(q), dimensions);
    }
    coordinates = host_matrix<double>::dense(nodes, dimensions, places);
  }

  extent nodes;
  assembly stiffness;
  host_matrix<double> coordinates;

 private:
  using point = std::array<extent, 3>;
  void add_spring(extent p, extent q, const point& from, const point& to, extent dimensions) {
    const point along{from[0] - to[0], from[1] - to[1], from[2] - to[2]};
    if (std::ranges::any_of(along, [](extent step) { return std::abs(step) > 1; })) return;
    for (extent r = 0; r < dimensions; ++r)
      for (extent c = 0; c < dimensions; ++c)
        for (const auto& [i, j] : {std::pair{p, p}, {q, q}, {p, q}, {q, p}})
          stiffness.add(i * dimensions + r, j * dimensions + c,
                        static_cast<double>(along.at(r) * along.at(c) * (i == j ? 1 : -1)));
  }
};

/// Flow on a staggered grid, with each cell's two velocities and its pressure in a row. With no
/// viscosity it is Darcy's, and otherwise Stokes's. The last faces are open.
inline assembly staggered_flow(extent side, double viscosity) {
  assembly k(3 * side * side);
  const auto couple = [&](extent face, extent cell, double sign) {
    k.add(face, 3 * cell + 2, sign);
    k.add(3 * cell + 2, face, sign);
  };
  for (extent at = 0; at < 2 * side * side; ++at) {
    const extent cell = at / 2;
    const extent face = 3 * cell + at % 2;
    const extent step = at % 2 == 0 ? 1 : side;
    k.add(face, face, viscosity == 0 || cell % side == 0 || cell < side ? 1 : 0);
    if (viscosity > 0 && cell % side > 0) k.join(face, face - 3, viscosity);
    if (viscosity > 0 && cell >= side) k.join(face, face - 3 * side, viscosity);
    couple(face, cell, 1);
    if (cell / step % side < side - 1) couple(face, cell + step, -1);
  }
  return k;
}

/// A system on the device whose b was made from a known x.
template <class T>
struct mesh_system {
  mesh_system(const context& on, random_source& random, const host_matrix<T>& matrix)
      : ctx(on),
        a(on, matrix),
        solution(random.vector<T>(matrix.rows(), 0.5, 1.5)),
        b(on, rounded(problems::product(matrix, solution))),
        x(on, matrix.rows()) {}

  /// The largest error of x. With `floating`, a constant does not count.
  double error(bool floating = false) const {
    const std::vector<T> found = x.read();
    const T offset = floating ? found[0] - solution[0] : T();
    double worst = 0;
    for (std::size_t i = 0; i < found.size(); ++i) {
      const double one = std::abs(found[i] - solution[i] - offset);
      worst = one <= worst || std::isnan(worst) ? worst : one;
    }
    return worst;
  }

  const context& ctx;
  csr_matrix<T> a;
  std::vector<T> solution;
  buffer<T> b;
  buffer<T> x;

 private:
  template <class Wide>
  static std::vector<T> rounded(const std::vector<Wide>& values) {
    std::vector<T> narrowed(values.size());
    std::ranges::transform(values, narrowed.begin(), [](Wide v) { return narrow<T>(v); });
    return narrowed;
  }
};

/// The error to be expected of a solve to the default tolerance, on these problems.
template <class T>
constexpr double mesh_error = sizeof(real_of<T>) == 4 ? 1e-2 : 1e-5;

}  // namespace clsolve::test
