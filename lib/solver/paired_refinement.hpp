#pragma once

#include "solver/paired_system.hpp"
#include "solver/solver_state.hpp"

namespace clsolve::detail {

struct paired_problem {
  /// It has the rounded matrix of `a`.
  solver_state& single;
  const paired_matrix& a;
  /// Of b and x, in double precision.
  element_type type;
  bool estimates_error;
};

/// Solves for one right-hand side on the host, by correcting x in single precision until its error
/// is small.
solver_report solve_in_pairs(const paired_problem& problem, const void* b, void* x,
                             const krylov_options& options, const column_place& place);

}  // namespace clsolve::detail
