#pragma once

#include "accuracy/system.hpp"
#include "solver/device_matrix.hpp"

// A system in double precision, held on the device as pairs of floats.

namespace clsolve::detail {

/// Each element is the sum of its two parts.
struct paired_vector {
  device_array high;
  device_array low;

  paired_columns ref() const { return {high.ref(), low.ref()}; }
};

/// R A C, where the diagonal scales R and C are powers of two that bring A into a float's range.
class paired_matrix {
 public:
  /// `a` is in double precision, square and finite.
  paired_matrix(executor& exec, const any_host_matrix& a, bool hermitian);

  /// R A C in single precision, dense if A is. It can be taken once.
  any_host_matrix take_rounded() { return std::move(rounded_); }
  /// What that leaves of R A C, or of its transpose.
  const device_matrix& low_parts(bool transposed);
  extent bytes() const { return bytes_; }

  /// Those of R, or with `of_columns` of C.
  const list<double>& scales(bool of_columns) const {
    return of_columns ? column_scales_ : row_scales_;
  }
  /// For each row, the power of two by which to divide a b of these sizes so that it is near 1.
  /// That changes nothing but x, since it is the same all over each connected part.
  list<double> units_for(const list<double>& sizes) const;

 private:
  executor* exec_;
  list<double> row_scales_;
  list<double> column_scales_;
  index_list parts_;
  any_host_matrix rounded_;
  std::array<std::optional<device_matrix>, 2> low_;
  extent bytes_ = 0;
};

/// The pairs nearest to `values`.
template <class T>
paired_vector to_pairs(executor& exec, const list<T>& values);
/// The other way. Waits.
template <class T>
list<T> from_pairs(const executor& exec, const paired_vector& x);

/// Calls `visit` with a zero of `type`, which is in double precision.
template <class Visitor>
auto with_double_type(element_type type, Visitor visit) {
  return is_complex(type) ? visit(std::complex<double>()) : visit(0.0);
}

}  // namespace clsolve::detail
