#pragma once

#include "multigrid/level.hpp"

// The values of a hierarchy, once its patterns are known. All of this only enqueues.

namespace clsolve::detail {

/// A level's matrix in the working precision, and the masses of its rows. See pivots.cl.
struct working_level {
  plain_csr a;
  std::unique_ptr<scratch> masses = nullptr;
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

/// Gives `fine` its prolongator and restriction, and `coarse` its pivots and its matrix.
working_level take_coarse_values(executor& exec, const level& fine, const level& coarse,
                                 const working_level& from, galerkin_patterns patterns);

/// Gives a level its inverse.
void invert(executor& exec, const level& last, const working_level& from);

/// The level's D^-1 A in the working precision, for its factors.
plain_csr scaled_matrix(executor& exec, const level& of, const csr_ref& a);

}  // namespace clsolve::detail
