#pragma once

#include <clsolve/solver.hpp>

#include "krylov/row_errors.hpp"

namespace clsolve::detail {

/// A matrix's rows, grouped into fields: unknowns that pull strongly on each other both ways, as
/// one physical quantity on one mesh does.
///
/// Far from its sources a field can fall by hundreds of digits. Solving that tail to its own scale
/// would take many times the iterations, so where b is zero a field is held to the scale of its
/// largest row. Where b fades gradually, as a time step's does, it is followed some digits further.
class fields {
 public:
  explicit fields(const any_host_matrix& a);

  /// As `refinement_help::tail_floors`.
  list<double> tail_floors(const row_sizes& rows) const;

 private:
  /// For each row, the first row of its field.
  index_list first_;
  /// At a field's first row: its least diagonal entry over its greatest. Rows may differ in size by
  /// that much just from their units, so it lowers the floor.
  list<double> evenness_;
};

}  // namespace clsolve::detail
