#pragma once

#include "graph/elimination_tree.hpp"
#include "graph/pivot_preparation.hpp"

#include <functional>

namespace clsolve::detail {

/// The assembly tree of a multifrontal factorization, in postorder. A front is a dense matrix. Its
/// first rows are its pivots, which are consecutive columns of the factors, and what eliminating
/// them leaves in the others is its contribution to its parent.
struct front_tree {
  /// The vertex of each column.
  index_list order = {};
  /// Each front's first pivot, and the end of the last front's.
  index_list firsts{0};
  index_list parents = {};
  /// The number of rows below each front's pivots.
  index_list remainders = {};
  /// If not 0, the last front is the only root, and its pivots are so many kept columns. It is
  /// assembled, which makes their Schur complement, but is not factored.
  std::int32_t kept = 0;

  std::int32_t count() const { return parents.count(); }
  std::int32_t pivots(std::int32_t front) const { return firsts[front + 1] - firsts[front]; }
  std::int32_t rows(std::int32_t front) const { return pivots(front) + remainders[front]; }
};

/// The entries on and below the diagonal in the first columns of a square matrix.
constexpr extent trapezoid_size(extent order, extent columns) {
  return columns * order - columns * (columns - 1) / 2;
}

/// The multiply-adds that eliminating those columns takes in one triangle.
constexpr double trapezoid_work(double order, double columns) {
  const double rest = order - columns;
  return (order * (order * order - 1) - rest * (rest * rest - 1)) / 6;
}

/// Where the tied columns of a front go. If they come `first`, no cut after an even number of its
/// pivots parts them.
enum class tied_columns { first, stay };

/// Joins columns into fronts, with some zeros where that saves time. Tied columns share a front.
front_tree join_into_fronts(const elimination_tree& tree, const pivot_partners& partners,
                            tied_columns tied = tied_columns::first);

/// Cuts each front into a chain. Of `count` pivots from `first` on, the next front of the chain
/// takes `taken(first, count)`.
front_tree cut_fronts(const node_graph& graph, const front_tree& tree,
                      const std::function<std::int32_t(std::int32_t, std::int32_t)>& taken);

/// The columns that are each front's rows below its pivots, rising, one front after another.
/// `starts` has where each front's begin.
index_list remaining_rows(const node_graph& graph, const front_tree& tree,
                          const index_list& starts);

}  // namespace clsolve::detail
