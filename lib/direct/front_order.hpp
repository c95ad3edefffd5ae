#pragma once

#include <clsolve/direct.hpp>

#include "codegen/family.hpp"
#include "graph/front_tree.hpp"

namespace clsolve::detail {

/// The first half of an analysis, which is enough to know what a factorization would cost.
struct ordered_fronts {
  factorization kind;
  /// Of the rows, for LU; and the scales.
  preparation prepared;
  adjacency graph;
  /// The fill-reducing order, before pivots wait for each other.
  index_list fill_order;
  std::optional<ordering> chosen;
  front_tree tree;
  bool matched;

  int sides() const { return kind == factorization::lu ? 2 : 1; }
  /// The scalars in the factors, and the multiply-adds that make them.
  double entries() const;
  double work() const;
};

/// `a` is sparse and square. Of a symmetric one, the lower triangle is what counts. A caller that
/// has its `matching` already may pass it.
ordered_fronts order_fronts(const any_host_matrix& a, const direct_options& options,
                            const device_profile& profile, const preparation* matching = nullptr);

read_entries entries_of(const any_host_matrix& a, factorization kind);

/// Throws `error_code::cancelled` if the options' callback asks for that.
void report_progress(const direct_options& options, direct_phase phase, double fraction);

}  // namespace clsolve::detail
