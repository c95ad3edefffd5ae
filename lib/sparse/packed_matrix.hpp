#pragma once

#include "sparse/plain_csr.hpp"

namespace clsolve::detail {

/// A copy of a `plain_csr`'s pattern in the layout of layout.cl, with narrow columns if they fit.
class packed_pattern {
 public:
  packed_pattern() = default;
  /// It is in slices if it `may_slice` and they add little. Waits.
  packed_pattern(executor& exec, const csr_ref& a, bool may_slice = false);

  extent rows() const { return shape_.rows; }
  extent entries() const { return shape_.entries; }
  extent bytes() const {
    return bytes_of(offsets_) + bytes_of(slices_) + bytes_of(anchors_) + bytes_of(columns_);
  }
  /// Null unless the columns are narrow.
  cl_mem anchors() const { return anchors_.ref().memory; }
  cl_mem columns() const { return columns_.ref().memory; }
  /// It has no values. Only enqueues.
  plain_csr unpacked(executor& exec) const;

 protected:
  const csr_ref& shape() const { return shape_; }
  /// The entries with their padding.
  extent places() const { return places_; }
  cl_mem slices() const { return slices_.ref().memory; }

 private:
  void find_slices(executor& exec);
  void find_anchors(executor& exec, const csr_ref& a);

  csr_ref shape_;
  extent places_ = 0;
  device_array offsets_;
  device_array slices_;
  device_array anchors_;
  device_array columns_;
};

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
class packed_matrix : public packed_pattern {
 public:
  packed_matrix() = default;
  /// For vectors of this type. It has no values yet.
  packed_matrix(executor& exec, const csr_ref& a, element_type type, bool single_precision);

  /// As `pack_values`, for a matrix with its pattern.
  void take_values(const executor& exec, const csr_ref& a, cl_mem left, cl_mem right) const {
    pack_values(exec, a, slices(), left, right, values_.ref());
  }
  extent bytes() const { return packed_pattern::bytes() + bytes_of(values_); }

  /// y = A x + u + b, where u may be y.
  void multiply(const executor& exec, const matrix_ref& y, const multiple& x,
                const multiple& u = {}, const multiple& b = {}) const;

 private:
  device_array values_;
};

}  // namespace clsolve::detail
