#pragma once

#include "multigrid/level.hpp"

// The values of a hierarchy, once its patterns are known. All of this only enqueues, unless there
// are several ranks.

namespace clsolve::detail {

/// A level's matrix in the working precision, and the pivots and masses of its rows. See pivots.cl.
struct working_level {
  plain_csr a;
  cl_mem pivots = nullptr;
  std::unique_ptr<scratch> masses = nullptr;
  /// Where the pivots are, if they are not the level's own.
  std::unique_ptr<scratch> other_pivots = nullptr;

  matrix_ref all_pivots() const { return {pivots, a.values.type, a.rows, 1, 1, a.rows}; }
};

/// The patterns of P, R, A P and R A P.
struct galerkin_patterns {
  plain_csr p;
  plain_csr r;
  plain_csr ap;
  plain_csr coarse;
};

/// Gives the first level its pivots and its matrix.
working_level take_first_values(executor& exec, const level& first, plain_csr a);

/// Divides the rows of the first level's working matrix by their pivots.
void normalise(executor& exec, const level& first, working_level& of);

/// The modes of the level after `fine`, which has aggregates, from the rank's own rows of its
/// restriction's pattern.
device_array coarse_modes(executor& exec, const level& fine, const csr_ref& r, element_type type);

/// Gives `fine` its prolongator and restriction, and `coarse` its pivots and its matrix.
working_level take_coarse_values(executor& exec, const level& fine, const level& coarse,
                                 const working_level& from, galerkin_patterns patterns);

/// Gives a level its inverse.
void invert(executor& exec, const level& last, const working_level& from);

/// The level's D^-1 A in the working precision, for its factors. It has no null rows.
plain_csr matrix_for_factors(executor& exec, const working_level& of);

}  // namespace clsolve::detail
