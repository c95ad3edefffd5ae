#pragma once

#include "sparse/packed_pattern.hpp"
#include "sparse/triangle.hpp"

namespace clsolve::detail {

/// A copy of L or U that a solve reads in half the bytes: in single precision, and with narrow
/// columns if they fit. See compact.cl.
class compact_triangle {
 public:
  /// It has no values yet. Waits.
  compact_triangle(executor& exec, const sparse_triangle& t);

  /// From the triangle that it was made for. An entry that is too large for single precision is
  /// left out, and sets the word `overflow`. Only enqueues.
  void take_values(executor& exec, const sparse_triangle& t, const matrix_ref& pivots,
                   const device_array& overflow);

  bool is_wide() const { return anchors() == nullptr; }
  cl_mem anchors() const { return pattern_.anchors(); }
  cl_mem columns() const { return pattern_.columns(); }
  cl_mem values() const { return values_.ref().memory; }
  /// For L, the reciprocals of the pivots, numbered as its columns are. Null for U.
  cl_mem reciprocals() const { return reciprocals_.ref().memory; }
  extent bytes() const { return pattern_.bytes() + bytes_of(values_) + bytes_of(reciprocals_); }

 private:
  packed_pattern pattern_;
  device_array values_;
  device_array reciprocals_;
};

}  // namespace clsolve::detail
