#pragma once

#include "multigrid/aggregation.hpp"
#include "operator/operator.hpp"
#include "sparse/packed_matrix.hpp"

namespace clsolve::detail {

/// One level of a hierarchy. With D for its pivots, which pivots.cl defines, the cycle solves
/// D^-1 A x = D^-1 b. No entry of that matrix is above 1, so single precision holds them all.
struct level {
  nodal_modes modes;
  device_array pivots = {};
  /// D^-1 A.
  packed_matrix matrix = {};
  /// The inverse of that matrix, if the level is solved directly, or else perhaps its ILU0.
  device_array inverse = {};
  operator_ref factors = nullptr;

  /// The rest leads to the next level, if there is one.
  device_array aggregates = {};
  packed_matrix prolongator = {};
  /// It takes D^-1 r to the next level's right-hand side.
  packed_matrix restriction = {};
  /// That of A P, which `refresh` needs.
  packed_pattern half_product = {};
  /// Whether the restriction is smoothed by A's adjoint, and so is not the prolongator's.
  bool petrov = false;

  /// For the first level: whether the next is made from D^-1 A, which is nearer to Hermitian than
  /// A, and a word that says whether any row has a sum other than zero.
  bool normalised = false;
  device_array grounded = {};

  extent rows() const { return matrix.rows(); }
  extent bytes() const {
    return bytes_of(modes.values) + bytes_of(pivots) + matrix.bytes() + bytes_of(inverse) +
           (factors ? factors->bytes() : 0) + bytes_of(aggregates) + prolongator.bytes() +
           restriction.bytes() + half_product.bytes();
  }
};

}  // namespace clsolve::detail
