#pragma once

#include "direct/front_memory.hpp"
#include "direct/front_order.hpp"

namespace clsolve::detail {

/// The lists of indices that the kernels of cl/direct read. `List` is the host's or the device's.
template <class List>
struct front_lists {
  /// The column of the factors that each row and each column of the matrix becomes.
  List row_places;
  List column_places;
  /// For each row below a front's pivots: its column, and its row in the parent.
  List rows;
  List parent_rows;
  /// CPU shape: where a forward solve adds to each of those rows.
  List targets;
  /// GPU shape: for each row of each front, the pairs (child, place in `rows`) that add to it.
  List gather_starts;
  List gathered;
  /// The matrix's own entries, as front_values.cl has them, and the row of each in its front.
  List entry_starts;
  List entry_others;
  List entry_sources;
  List entry_rows;
  /// As in `pivot_sequence`, if a search has chosen the pivots.
  List pivot_sizes;

  /// Calls `visit` on the same list of each of `all`.
  template <class Visitor, class... Lists>
  static void for_each(Visitor visit, Lists&... all) {
    visit(all.row_places...);
    visit(all.column_places...);
    visit(all.rows...);
    visit(all.parent_rows...);
    visit(all.targets...);
    visit(all.gather_starts...);
    visit(all.gathered...);
    visit(all.entry_starts...);
    visit(all.entry_others...);
    visit(all.entry_sources...);
    visit(all.entry_rows...);
    visit(all.pivot_sizes...);
  }
};

struct listed_fronts {
  front_lists<index_list> lists;
  /// The rows of a solve's unknowns, with the slots.
  extent height = 0;
};

/// Also sets the records' `rows`, `slots` and `gathers`. `solve` has the stages of a solve.
listed_fronts list_fronts(list<front_record>& fronts, const ordered_fronts& ordered,
                          const read_entries& a, const front_stages& solve, bool on_cpu);

}  // namespace clsolve::detail
