#pragma once

#include "blas/vector.hpp"
#include "solver/device_matrix.hpp"

// A system in double precision, held on the device as pairs of floats.

namespace clsolve::detail {

/// The bits of a pair leave this much rounding in a sum or a product.
constexpr double pair_epsilon = 0x1p-46;

/// Each element is the sum of its two parts.
struct paired_vector {
  device_array high;
  device_array low;
};

/// R A C, where the diagonal scales R and C are powers of two that bring A into a float's range.
class paired_matrix {
 public:
  /// `a` is in double precision, square and finite.
  paired_matrix(executor& exec, const any_host_matrix& a, bool hermitian);

  /// R A C in single precision, dense if A is. It can be taken once.
  any_host_matrix take_rounded() { return std::move(rounded_); }
  const list<double>& row_scales() const { return row_scales_; }
  const list<double>& column_scales() const { return column_scales_; }
  extent bytes() const;

  /// r = b - R A C x, rounded to single precision.
  void residual(const paired_vector& b, const paired_vector& x, const work_vector& r) const;
  /// |R A C| |x|
  void products(const paired_vector& x, const work_vector& y) const;

 private:
  executor* exec_;
  list<double> row_scales_;
  list<double> column_scales_;
  any_host_matrix rounded_;
  owned_csr high_;
  device_array low_;
};

/// The pairs nearest to `values`, which are on the host in the double precision `type`, each times
/// its scale.
paired_vector to_pairs(executor& exec, element_type type, const void* values,
                       const list<double>& scales);
/// The other way. Waits.
void from_pairs(const executor& exec, const paired_vector& x, const list<double>& scales,
                void* values);

/// x += scale * d, where `scale` is a power of two.
void add_to_pairs(executor& exec, double scale, const matrix_ref& d, const paired_vector& x);

}  // namespace clsolve::detail
