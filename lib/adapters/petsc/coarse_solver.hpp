#pragma once

#include <clsolve/detail/ranks.hpp>

#include "guarded.hpp"

#include <petscksp.h>

namespace clsolve::petsc {

/// A `KSP` for the last level of a preconditioner's multigrid. Its options have the prefix
/// `pc_clsolve_coarse_`.
class coarse_solver {
 public:
  coarse_solver(PC owner, const detail::coarse_rows& rows);

  void operator()(void* b, bool transposed) const;
  const shared<KSP>& ksp() const { return ksp_; }
  /// In its set-up, on this rank.
  bool has_failed() const;

 private:
  shared<KSP> ksp_;
  shared<Vec> b_;
  shared<Vec> x_;
  bool is_finite_ = true;
};

}  // namespace clsolve::petsc
