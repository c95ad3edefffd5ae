#pragma once

#include "accuracy/measurement.hpp"
#include "accuracy/residual.hpp"
#include "krylov/inverse.hpp"

namespace clsolve::detail {

/// A square matrix, or a batch of them, and an approximate inverse M. It has been checked, and is
/// not empty.
struct linear_system {
  executor& exec;
  /// Null if only `residuals` knows the matrix.
  operator_ref a;
  operator_ref m;
  /// The method that M preconditions. Without one, M is made of complete factors.
  std::optional<krylov_settings> iteration = std::nullopt;
  std::shared_ptr<residual_finder> residuals = residuals_of(a);

  /// Whether GMRES may take over where the corrections of complete factors shrink too slowly.
  bool may_accelerate = true;
  /// For factors in lower precision that others can replace: the rounds of refinement that they are
  /// worth. Each is dear, so x is taken to the backward error of a stable solve, and no further.
  std::optional<int> rounds_on_trial = std::nullopt;
  /// Projections that keep clear of known null vectors, or null. They work in place.
  operator_ref onto_range = nullptr;
  operator_ref onto_complement = nullptr;
  /// 1 or -1 if that multiple of A has the signs of an M-matrix, and then its longest row.
  int m_matrix_sign = 0;
  extent longest_row = 0;
  /// If A is held as pairs of floats, and so b and x are too: its low parts.
  std::shared_ptr<residual_finder> low_parts = nullptr;
  /// The first of the unknowns that the caller wants, and how many, if not all.
  std::optional<std::pair<extent, extent>> wanted = std::nullopt;

  /// Those that share an iteration's rows.
  rank_group ranks() const { return a ? a->ranks() : rank_group(); }
  /// As `measure_columns`, over all of them.
  list<column_size> measure(const matrix_ref& v, const matrix_ref& w = {}) const {
    measurement one(exec, v, 1, ranks());
    one.add(v, w);
    return one.read()[0];
  }
};

/// Columns, which have low parts only in a system of pairs.
struct paired_columns {
  matrix_ref high = {};
  matrix_ref low = {};
};

}  // namespace clsolve::detail
