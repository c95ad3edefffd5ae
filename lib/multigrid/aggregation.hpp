#pragma once

#include "distributed/ghost_rows.hpp"
#include "multigrid/modes.hpp"

namespace clsolve::detail {

/// Gathers the nodes of a level into aggregates, along their strong connections. None crosses the
/// edge of a rank. Waits.
class aggregation {
 public:
  /// `a` has sorted rows. It, the graph of its nodes and the modes must outlive this.
  aggregation(executor& exec, const csr_ref& a, const csr_ref& graph, cl_mem pivots,
              const nodal_modes& modes, double threshold);

  /// Makes the aggregates anew. The constructor's are not `large`.
  void gather(bool large);

  /// On all ranks.
  extent total() const { return total_; }
  /// Of this rank's aggregates, and of those that its ghosts are in.
  const ghost_numbering& numbering() const { return numbering_; }
  /// The aggregate of each unknown, or -1 for one that needs no coarse correction.
  const matrix_ref& of_unknowns() const { return aggregates_.ref(); }

  /// Of this rank's own nodes by aggregates. Unless it is `smoothed`, each node takes from its own
  /// aggregate only.
  plain_csr prolongator_pattern(bool smoothed) const;

 private:
  template <class... More>
  void on_nodes(std::string_view kernel, const More&... more) const;
  void grade_connections(const csr_ref& a, cl_mem pivots);
  void choose_roots(cl_mem owners, bool large) const;
  void choose_roots_at_random(cl_mem owners, extent least_neighbours) const;
  void number_aggregates(cl_mem owners);
  void number_those_of_ghosts();

  executor& exec_;
  const nodal_modes& modes_;
  double threshold_;
  plain_csr graph_;
  scratch grades_;
  scratch aggregates_;
  ghost_numbering numbering_{modes_.ranks(), 0};
  extent total_ = 0;
};

}  // namespace clsolve::detail
