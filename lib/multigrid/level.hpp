#pragma once

#include "multigrid/modes.hpp"
#include "operator/operator.hpp"
#include "sparse/packed_matrix.hpp"

namespace clsolve::detail {

/// What the unknowns of the next level are. Only the first level has others than aggregates.
enum class coarsening : std::uint8_t {
  aggregates,
  /// The vertices of high-order elements.
  vertices,
  /// Hiptmair and Xu's auxiliary spaces under edge elements: a potential and a vector at each
  /// vertex. The next level leaves out what couples those fields.
  fields
};

/// Across ranks, those of the values of P, A P and R A P.
struct galerkin_halos {
  halo p;
  halo ap;
  halo coarse;
};

/// One level of a hierarchy. With D for its pivots, which pivots.cl defines, the cycle solves
/// D^-1 A x = D^-1 b. The entries of that matrix are in the range of single precision.
struct level {
  std::shared_ptr<const nodal_modes> modes;
  std::shared_ptr<const row_bundles> bundles;
  device_array pivots = {};
  /// D^-1 A.
  packed_matrix matrix = {};
  /// The inverse of that matrix, if the level is solved directly, or else perhaps its ILU0.
  device_array inverse = {};
  operator_ref factors = nullptr;
  /// Across ranks, this takes the place of that inverse.
  operator_ref solver = nullptr;
  /// On all ranks, without ghosts.
  extent total_rows = 0;
  extent total_entries = 0;
  /// Beyond those that the options ask for.
  int more_sweeps = 0;
  /// Whether its eigenvalues may be far from real. Each coarser level has more of any convection.
  bool is_skew = true;
  /// It is solved by a cycle for each of these, whose correction is multiplied by that.
  std::vector<double> visits = {1};

  /// The rest leads to the next level, if there is one.
  coarsening onto = coarsening::aggregates;
  /// The aggregate of each unknown, or the unknown that each coarse one is at a vertex.
  device_array links = {};
  /// The prolongator's columns come in runs of so many consecutive ones.
  extent run = 1;
  packed_matrix prolongator = {};
  /// It takes D^-1 r to the next level's right-hand side.
  packed_matrix restriction = {};
  /// That of A P, which `refresh` needs.
  bundled_pattern half_product = {};
  galerkin_halos halos = {};
  /// Whether the restriction is smoothed by A's adjoint, and so is not the prolongator's.
  bool petrov = false;

  /// For the first level: whether the next is made from D^-1 A, which is nearer to Hermitian than
  /// A, and a word that says whether any row has a sum other than zero.
  bool normalised = false;
  device_array grounded = {};
  /// Whether its matrices are the transposes of another level's. Their products then leave parts of
  /// other ranks' sums in the ghosts, and read none.
  bool is_transposed = false;

  /// High-order functions differ greatly in size, which the sums of the pivots then allow for.
  bool has_scaled_pivots() const { return onto == coarsening::vertices && !normalised; }
  const halo& unknowns() const { return modes->unknowns; }
  extent rows() const { return matrix.rows(); }
  extent bytes() const {
    return modes->bytes() + bytes_of(bundles->members) + bytes_of(pivots) + matrix.bytes() +
           bytes_of(inverse) + (factors ? factors->bytes() : 0) + bytes_of(links) +
           prolongator.bytes() + restriction.bytes() + half_product.bytes() + halos.p.bytes() +
           halos.ap.bytes() + halos.coarse.bytes();
  }
};

}  // namespace clsolve::detail
