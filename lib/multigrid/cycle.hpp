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
  /// Of each sweep. The smoother has more to do above linear elements, and gets one more.
  const std::vector<double>& weights_for(const level& l) const {
    return l.onto == coarsening::vertices ? of_high_order_ : weights_;
  }

 private:
  std::vector<double> weights_;
  std::vector<double> of_high_order_;
};

}  // namespace clsolve::detail
