#pragma once

#include <clsolve/linear_operator.hpp>

#include "blas/vector.hpp"

namespace clsolve::detail {

/// A system whose rows are multiplied by weights: W A, with the preconditioner M^-1 W^-1. It has
/// the same solutions, but a Krylov method on it makes W r small instead of r.
class weighted_system {
 public:
  /// The weights are positive, and `type` holds their reciprocals too.
  weighted_system(executor& exec, element_type type, const operator_ref& a, const operator_ref& m,
                  const std::vector<double>& weights);

  const operator_ref& matrix() const { return matrix_; }
  const operator_ref& preconditioner() const { return preconditioner_; }

 private:
  device_array weights_;
  device_array reciprocals_;
  work_vector between_;
  operator_ref matrix_;
  operator_ref preconditioner_;
};

}  // namespace clsolve::detail
