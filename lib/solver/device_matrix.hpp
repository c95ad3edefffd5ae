#pragma once

#include <clsolve/solver.hpp>

#include "accuracy/residual.hpp"
#include "core/entries.hpp"
#include "sparse/read_matrix.hpp"

namespace clsolve::detail {

/// A solver's own copy of a matrix on the device, sparse or dense as that is.
class device_matrix {
 public:
  device_matrix(executor& exec, const any_host_matrix& a);
  explicit device_matrix(owned_csr a);
  /// From a view that has been checked. Only enqueues.
  device_matrix(executor& exec, const matrix_ref& a);

  /// Waits.
  any_host_matrix read_dense(const executor& exec) const;
  device_matrix transposed(executor& exec) const;

  /// Takes the values of a matrix with the same pattern.
  void write(const executor& exec, const any_host_matrix& a) const;
  /// It has no rows if the matrix is dense.
  csr_ref csr() const { return sparse_.ref(); }
  /// The stored entries of a sparse matrix, or the whole of a dense one.
  const matrix_ref& values() const { return values_; }
  const operator_ref& as_operator() const { return product_; }
  /// It goes by the values that the matrix has when this is first called, or after `forget_values`.
  const std::shared_ptr<residual_finder>& residuals() const;
  void forget_values() const { residuals_.reset(); }

 private:
  owned_csr sparse_;
  device_array dense_;
  matrix_ref values_;
  operator_ref product_;
  mutable std::shared_ptr<residual_finder> residuals_;
};

}  // namespace clsolve::detail
