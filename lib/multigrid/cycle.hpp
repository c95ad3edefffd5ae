#pragma once

#include "multigrid/hierarchy.hpp"

namespace clsolve::detail {

/// Applies a hierarchy. It smooths alike on the way down and on the way up, so it is symmetric.
class multigrid_cycle {
 public:
  explicit multigrid_cycle(const amg_options& options);

  /// x = M^-1 b, for any two vectors. Only enqueues.
  void apply(executor& exec, const hierarchy& levels, const matrix_ref& b,
             const matrix_ref& x) const;
  /// Its multiply-adds.
  double work(const hierarchy& levels) const;

 private:
  /// Of each sweep.
  std::vector<double> weights_;
};

}  // namespace clsolve::detail
