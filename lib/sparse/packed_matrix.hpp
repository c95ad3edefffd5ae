#pragma once

#include "sparse/bundled_pattern.hpp"

namespace clsolve::detail {

/// Copies the values of `a` to an array of their type or of single precision. Each row is divided
/// by an element of `left`, and each column multiplied by one of `right`. Any pointer may be null.
void pack_values(const executor& exec, const csr_ref& a, cl_mem slices, cl_mem left, cl_mem right,
                 const matrix_ref& to);

/// A multiple of a contiguous vector. An empty one stands for zero.
struct multiple {
  double factor = 0;
  matrix_ref vector = {};
};

/// A matrix for a product that reads as few bytes as it can.
class packed_matrix : public bundled_pattern {
 public:
  packed_matrix() = default;
  /// For vectors of this type. It has no values yet.
  packed_matrix(executor& exec, const csr_ref& a, std::shared_ptr<const row_bundles> bundles,
                element_type type, bool single_precision);

  /// As `pack_values`, for a matrix with its pattern.
  void take_values(const executor& exec, const csr_ref& a, cl_mem left, cl_mem right) const;
  extent bytes() const { return bundled_pattern::bytes() + bytes_of(values_); }

  /// A copy with values of this type, and whether they were rounded for it. Only enqueues.
  plain_csr with_values(executor& exec, element_type type) const;
  bool is_rounded(element_type type) const { return values_.ref().type != type; }

  /// y = A x + u + b, where u may be y. If y is short, the last bundles are left out.
  void multiply(const executor& exec, const matrix_ref& y, const multiple& x,
                const multiple& u = {}, const multiple& b = {}) const;

 private:
  device_array values_;
};

}  // namespace clsolve::detail
