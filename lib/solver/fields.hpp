#pragma once

#include <clsolve/solver.hpp>

#include "krylov/row_errors.hpp"

namespace clsolve::detail {

/// A matrix's rows, grouped into fields: unknowns that pull strongly on each other both ways, as
/// one physical quantity on one mesh does.
///
/// Far from its sources a field can fall by hundreds of digits. Solving that tail to its own scale
/// would take many times the iterations, so where b is zero a field is held to the scale of its
/// sources. Where b itself fades gradually to nothing, as a time step's does, it is followed some
/// digits further.
class fields {
 public:
  explicit fields(const any_host_matrix& a);

  /// A field is known by its first row.
  extent field_of(extent row) const { return first_[row]; }
  /// Whether at most one field has more than one row.
  bool is_single() const;
  /// For each field, the size of its largest row, less what their units could account for.
  list<double> scales(const row_sizes& rows) const;
  /// For each row, a size below which it is only the faint tail of something larger.
  list<double> tail_floors(const row_sizes& rows) const;

 private:
  /// For each row, the first row of its field.
  index_list first_;
  /// At a field's first row: its least diagonal entry over its greatest. Rows may differ in size by
  /// that much just from their units, so it lowers the floor.
  list<double> evenness_;
};

}  // namespace clsolve::detail
