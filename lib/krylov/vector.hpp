#pragma once

#include "runtime/executor.hpp"

namespace clsolve::detail {

/// A vector from the workspace, followed by zeros up to a whole number of the device's `lanes`.
class work_vector {
 public:
  work_vector(executor& exec, element_type type, extent size);

  const matrix_ref& ref() const { return ref_; }
  const matrix_ref& padded() const { return padded_.ref(); }
  extent blocks() const { return blocks_; }
  /// As a `VECTOR` of sums.cl.
  operator argument() const { return {padded_.memory(), ref_.rows}; }

 private:
  extent blocks_;
  scratch padded_;
  matrix_ref ref_;
};

/// How many groups share a kernel that sums over vectors of this size. Each group of the next
/// kernel reads all their parts, so a GPU gets only as many as it holds at once.
extent summing_groups(const executor& exec, extent size);

/// y = alpha x + beta y. A vector whose coefficient is zero is not read.
void combine(executor& exec, double alpha, const matrix_ref& x, double beta, const matrix_ref& y);

inline void assign(executor& exec, const matrix_ref& x, const matrix_ref& y) {
  combine(exec, 1, x, 0, y);
}
inline void set_zero(executor& exec, const matrix_ref& y) { combine(exec, 0, y, 0, y); }

/// A device copy of host numbers, in the precision of `type`.
device_array upload_reals(executor& exec, element_type type, const std::vector<double>& values);

/// y[i] = factors[i] x[order[i]], for contiguous vectors. With no order, y may be x.
void scale(executor& exec, const device_array& factors, const matrix_ref& x, const matrix_ref& y,
           const device_array& order = {});

/// Fixed pseudo-random numbers, of either sign and from 1/2 to 1 in size.
void fill_with_noise(executor& exec, const work_vector& y, int seed = 0);
/// y = x with each element multiplied by such a number.
void scramble(executor& exec, const matrix_ref& x, const work_vector& y, int seed = 0);

/// The 2-norm, without overflow or underflow on the way. Waits.
double norm(executor& exec, const matrix_ref& x);

/// A power of two that `type` holds, as it does the reciprocal. Dividing by it is exact.
double power_of_two_near(double size, element_type type);

}  // namespace clsolve::detail
