#pragma once

#include <clsolve/prepare.hpp>

#include "codegen/batch_families.hpp"
#include "direct/whole_matrix.hpp"

namespace clsolve::detail {

/// Which entries the factors have, besides their diagonal.
enum class factor_fill : std::uint8_t { none, of_matrix, complete };

/// The pivots that all members share.
struct shared_pivots {
  /// A's row and column for each, in the order of their elimination.
  index_list rows;
  index_list columns;
  /// For complete factors, the usual size of each of A's unknowns.
  list<double> units;
  factor_fill fill = factor_fill::complete;
  /// For an iteration, a tree of strong links on the largest set of rows that has one. Each row has
  /// its parent, or -1 if it is not in the tree, and the entries that lead there and back.
  index_list field = {};
};

/// Every step of factoring and solving one member, as lists of places. L and U have mirrored
/// patterns, so one number stands for an entry of L and the one across the diagonal from it. A
/// *place* is a row or a column in the order of the pivots. The `batch_list`s are:
///
/// - `starts` and `sources`, as in `whole_matrix`, if the caller's values are not A's;
/// - A's `offsets`, the `placed_columns` of its entries, and its `row_places` and `column_places`;
/// - for an iteration, the `field` of `shared_pivots`;
/// - the first pivot of each of the `levels`, in which no pivot depends on another;
/// - L by columns: `column_starts`, `rows_of_entries` and `columns_of_entries`;
/// - L by rows: `row_starts`, and `in_rows` with each entry's number and column;
/// - A's entry for each pivot, `of_pivots`, and its two for each of L's, `of_entries`;
/// - for each entry (i, k), from `pair_starts` on, the `pairs` of entries (i, p) and (k, p).
struct batch_plan {
  /// It begins with where each list does.
  index_list lists = {};
  /// By place.
  list<double> units = {};
  extent size = 0;
  /// The caller's values, A's entries and L's.
  extent given = 0;
  extent entries = 0;
  extent stored = 0;
  extent pairs = 0;
  extent levels = 0;
  bool collects = false;
};

/// With `by_levels` the pivots are sorted by level, and otherwise each is a level. Gives nothing if
/// the lists would have over `most_words`.
std::optional<batch_plan> plan_batch(const whole_matrix& a, shared_pivots pivots, bool by_levels,
                                     extent most_words);

}  // namespace clsolve::detail
