#pragma once

#include "multigrid/hierarchy.hpp"

namespace clsolve::detail {

/// Applies a hierarchy. It smooths alike on the way down and on the way up, so it is symmetric.
class multigrid_cycle {
 public:
  explicit multigrid_cycle(const amg_options& options)
      : smoother_(options.smoother), sweeps_(options.sweeps) {}

  /// x = M^-1 b, for any two vectors. On one rank it only enqueues.
  void apply(executor& exec, const hierarchy& levels, const matrix_ref& b,
             const matrix_ref& x) const;
  /// The same with M's transpose, for levels from `transposed_levels`.
  void apply_transposed(executor& exec, const std::deque<level>& levels, const matrix_ref& b,
                        const matrix_ref& x) const;
  /// Its multiply-adds.
  double work(const hierarchy& levels) const;
  /// Of each sweep on one of the levels.
  std::vector<double> weights_for(const level& l) const;

 private:
  amg_smoother smoother_;
  int sweeps_;
};

}  // namespace clsolve::detail
