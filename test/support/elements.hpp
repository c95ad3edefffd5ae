#pragma once

#include "support/meshes.hpp"

// Finite elements on a cube of irregular tetrahedra.

namespace clsolve::test {

/// A matrix, and what a finite element code knows of it besides.
struct element_problem {
  assembly a;
  /// A row for each unknown, or for edge elements each vertex.
  host_matrix<double> coordinates;
  /// The rigid-body modes or the constant, or for edge elements the gradient.
  host_matrix<double> modes;
};

enum class basis : std::uint8_t { nodal, hierarchical };

struct body_options {
  /// One for conduction, and three for elasticity.
  extent components = 1;
  basis functions = basis::nodal;
  /// Whether the first component of every node comes before the second of any.
  bool by_component = false;
  /// Whether the nodes with y = 0 lose their second component.
  bool slides = false;
};

/// Quadratic elements on so many cells along a side. The face with x = 0 is eliminated.
element_problem quadratic_body(extent side, const body_options& options = {});

/// Curl-curl in edge elements of the lowest order, with this multiple of the mass matrix. The edges
/// in the face with x = 0 are eliminated.
element_problem edge_elements(extent side, std::complex<double> mass);

}  // namespace clsolve::test
