#pragma once

#include <clsolve/solver.hpp>

#include "core/entries.hpp"

namespace clsolve::detail {

/// A host matrix's copy on the device, sparse or dense as that is.
class device_matrix {
 public:
  device_matrix(executor& exec, const any_host_matrix& a);

  /// Takes the values of a matrix with the same pattern.
  void write(const executor& exec, const any_host_matrix& a) const;
  /// It has no rows if the matrix is dense.
  csr_ref csr() const { return sparse_.ref(); }
  /// The stored entries of a sparse matrix, or the whole of a dense one.
  const matrix_ref& values() const { return values_; }
  const operator_ref& as_operator() const { return product_; }

 private:
  owned_csr sparse_;
  device_array dense_;
  matrix_ref values_;
  operator_ref product_;
};

}  // namespace clsolve::detail
