#pragma once

#include "direct/front_plan.hpp"

namespace clsolve::detail {

/// An entry of the inverse, and its place in the result.
struct wanted_entry {
  std::int32_t row;
  std::int32_t column;
  std::int32_t target;
};

/// Factors on the device, in the matrix's own precision.
struct inversion_input {
  const front_outline& outline;
  const std::array<device_array, 8>& heap;
  const device_array& fronts;
  const front_lists<device_array>& lists;
  const device_array& pivots;
  const device_array& scales;
  /// The device memory that the inversion may take.
  extent bytes;
};

/// Returns false, having done nothing, unless each entry lies in a front. It does if the matrix has
/// an entry at its mirror image. Waits.
bool find_inverse_entries(executor& exec, const inversion_input& in,
                          const list<wanted_entry>& wanted, const matrix_ref& result);

}  // namespace clsolve::detail
