#pragma once

#include "sparse/plain_csr.hpp"

namespace clsolve::detail {

/// How a level's unknowns are grouped into nodes, and its near-null vectors.
struct nodal_modes {
  extent node_size = 1;
  extent count = 1;
  /// `count` real numbers for each unknown. Empty for a single mode of ones.
  device_array values = {};

  bool is_scalar() const { return node_size == 1 && count == 1; }
  /// Null unless there is a single mode, which is not all ones.
  cl_mem only_mode() const { return is_scalar() ? values.ref().memory : nullptr; }
};

/// Gathers the nodes of a level into aggregates, along their strong connections. Waits.
class aggregation {
 public:
  /// `a` has sorted rows. It and the modes must outlive this.
  aggregation(executor& exec, const csr_ref& a, cl_mem pivots, const nodal_modes& modes,
              double threshold);

  /// Makes the aggregates anew. The constructor's are not `large`.
  void gather(bool large);

  extent count() const { return count_; }
  /// The aggregate of each unknown, or -1 for one that needs no coarse correction.
  const matrix_ref& of_unknowns() const { return aggregates_.ref(); }

  /// With a row for each node.
  const csr_ref& graph() const { return graph_; }
  /// Of nodes by aggregates. Unless it is `smoothed`, each node takes from its own aggregate only.
  plain_csr prolongator_pattern(bool smoothed) const;

 private:
  template <class... More>
  void on_nodes(std::string_view kernel, const More&... more) const;
  void grade_connections(const csr_ref& a, cl_mem pivots);
  void choose_roots(cl_mem owners, bool large) const;
  void choose_roots_at_random(cl_mem owners, extent least_neighbours) const;
  void number_aggregates(cl_mem owners);

  executor& exec_;
  const nodal_modes& modes_;
  double threshold_;
  plain_csr graph_;
  scratch grades_;
  scratch aggregates_;
  extent count_ = 0;
};

}  // namespace clsolve::detail
