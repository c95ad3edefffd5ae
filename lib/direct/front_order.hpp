#pragma once

#include <clsolve/direct.hpp>

#include "codegen/family.hpp"
#include "graph/front_tree.hpp"

namespace clsolve::detail {

inline constexpr double default_pivot_threshold = 0.01;

/// A fill-reducing order, before pivots wait for each other.
struct fill_basis {
  /// The rows that were matched to the columns when it was made.
  index_list row_order = {};
  index_list order = {};
  std::optional<ordering> chosen = std::nullopt;
  /// The unknowns of a Schur complement, which come last whatever the order says.
  index_list kept = {};
};

/// The first half of an analysis, which is enough to know what a factorization would cost.
struct ordered_fronts {
  factorization kind;
  /// Of the rows, for LU; and the scales.
  preparation prepared;
  node_graph graph;
  fill_basis basis;
  front_tree tree;
  /// As in `pivot_sequence`, in the tree's order, if a search has chosen the pivots.
  index_list pivot_sizes = {};

  int sides() const { return kind == factorization::lu ? 2 : 1; }
  /// The scalars in the factors, and the multiply-adds that make them.
  double entries() const;
  double work() const;
};

/// `a` is sparse and square, with both triangles. A caller that has its `matching` already may pass
/// it. An `earlier` order is used again if it still suits, and its kept unknowns in any case.
ordered_fronts order_fronts(const any_host_matrix& a, const direct_options& options,
                            const device_profile& profile, const preparation* matching = nullptr,
                            const fill_basis& earlier = {});

/// The pivots that a search chose, in the matrix's own numbering.
struct found_pivots {
  /// It has the row of each column's pivot.
  preparation prepared;
  /// The columns in their order, with the sizes of `pivot_sequence`.
  index_list order;
  index_list sizes;
};

/// Fronts in which the planned factorization takes just those pivots.
ordered_fronts order_as_found(const any_host_matrix& a, factorization kind,
                              const found_pivots& found, fill_basis basis,
                              const kernel_target& target);

read_entries entries_of(const any_host_matrix& a);

/// Throws `error_code::cancelled` if the options' callback asks for that.
void report_progress(const direct_options& options, direct_phase phase, double fraction);

}  // namespace clsolve::detail
