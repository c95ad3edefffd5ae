#pragma once

#include <clsolve/krylov.hpp>

#include "blas/vector.hpp"
#include "operator/operator.hpp"

namespace clsolve::detail {

struct krylov_settings {
  krylov_method method = krylov_method::gmres;
  /// These are as in `krylov_options`.
  extent restart = 30;
  bool flexible = false;
};

enum class cycle_end { stopped, breakdown, restart };

struct krylov_run {
  cycle_end end = cycle_end::stopped;
  /// The factor by which the method takes the residual to have fallen.
  double reduction = 1;
  /// What d has to be multiplied by. It is a power of two.
  double scale = 1;
  /// The sum of the reciprocals of the Ritz values, in modulus. That is how much the run would
  /// have magnified an eigenvector of M A with a tiny eigenvalue. A run that reduces every
  /// eigenvector's part of the residual must gain about as much as the inverse of M A does.
  double gain = 0;
  bool is_finite = true;
  /// Whether the residual grew so far that rounding leaves nothing to come back to.
  bool has_diverged = false;
};

/// An approximate inverse of A, made of a Krylov method and a preconditioner M. A run is never
/// restarted and never judged: refinement does both, from the true residual.
class krylov_inverse {
 public:
  /// Told after each iteration by what factor the residual has fallen. False ends the run.
  using proceeding = std::function<bool(double reduction)>;

  krylov_inverse(executor& exec, const krylov_settings& settings, const operator_ref& a,
                 operator_ref m)
      : exec_(exec), settings_(settings), a_(a->for_iterations(exec)), m_(std::move(m)) {}

  /// Solves A d = r, for an r of this norm, in at most `limit` iterations. Waits.
  krylov_run solve(const matrix_ref& r, double norm, const work_vector& d, extent limit,
                   const proceeding& proceed);

 private:
  executor& exec_;
  krylov_settings settings_;
  operator_ref a_;
  operator_ref m_;
  bool broke_down_ = false;
};

}  // namespace clsolve::detail
