#pragma once

#include "sparse/gather.hpp"
#include "sparse/schedule.hpp"

namespace clsolve::detail {

/// The off-diagonal entries of one triangle on the device, in the order of its schedule.
/// The arrays are those of `TRIANGLE` and `STAGE` in schedule.cl.
struct sparse_triangle {
  /// If `slots` is given, it receives the slot of each row.
  sparse_triangle(executor& exec, element_type type, const pattern& a, bool upper,
                  index_list* slots = nullptr);

  /// The groups that run a stage when `team_size` work-items share a row.
  static grid groups(const executor& exec, const stage& s, extent team_size);

  /// Solves (T + D) x = b, where b may be x. A null `diagonal` means D = I.
  void solve(executor& exec, cl_mem diagonal, const matrix_ref& b, const matrix_ref& x) const;

  extent team = 1;
  std::vector<stage> stages;
  device_array bounds;
  device_array order;
  device_array starts;
  device_array columns;
  gathered_values entries;
};

}  // namespace clsolve::detail
