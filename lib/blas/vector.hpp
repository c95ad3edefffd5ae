#pragma once

#include "runtime/launch.hpp"

namespace clsolve::detail {

/// A vector from the workspace, followed by zeros up to a whole number of the device's `lanes`.
class work_vector {
 public:
  work_vector(executor& exec, element_type type, extent size);

  const matrix_ref& ref() const { return ref_; }
  const matrix_ref& padded() const { return padded_.ref(); }
  extent blocks() const { return blocks_; }
  /// As a plain pointer.
  operator argument() const { return {padded_.memory(), ref_.rows}; }

 private:
  extent blocks_;
  scratch padded_;
  matrix_ref ref_;
};

/// y = alpha x + beta y, for vectors or matrices. One whose coefficient is zero is not read.
void axpby(executor& exec, std::complex<double> alpha, const matrix_ref& x,
           std::complex<double> beta, const matrix_ref& y);

inline void assign(executor& exec, const matrix_ref& x, const matrix_ref& y) {
  axpby(exec, 1, x, 0, y);
}
inline void set_zero(executor& exec, const matrix_ref& y) { axpby(exec, 0, y, 0, y); }

/// Row i of Y is `scales[i]` times row `order[i]` of X. Either array may be empty, and with no
/// order Y may be X.
void permute(executor& exec, const device_array& order, const device_array& scales,
             const matrix_ref& x, const matrix_ref& y);
/// In `order`, this stands for the conjugate of that row.
constexpr std::int32_t conjugate_of_row(std::int32_t row) { return -1 - row; }

/// Fixed pseudo-random numbers: `centre`, plus or minus from half of `spread` to all of it.
struct noise_kind {
  int seed = 0;
  double centre = 0;
  double spread = 1;
};
/// The square root of 12 / 7.
constexpr double spread_for_unit_variance = 1.3093;
void fill_with_noise(executor& exec, const work_vector& y, noise_kind kind = {});
/// y = x with each element multiplied by such a number.
void scramble(executor& exec, const matrix_ref& x, const work_vector& y, noise_kind kind = {});
/// The same for two scratch arrays of one shape.
void scramble_columns(executor& exec, const matrix_ref& x, const matrix_ref& y, noise_kind kind);

/// A power of two that `type` holds, as it does the reciprocal. Dividing by it is exact.
double power_of_two_near(double size, element_type type);

}  // namespace clsolve::detail
