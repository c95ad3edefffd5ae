#pragma once

#include <clsolve/pivot_status.hpp>

#include "core/view.hpp"
#include "runtime/executor.hpp"

namespace clsolve::detail {

struct pivot_finding {
  pivot_fault fault = pivot_fault::none;
  extent row = -1;
};

/// The first bad pivot of each member of a batch. Kernels note them, in the code of
/// pivot_record.cl, and they stay on the device until someone asks.
class pivot_record {
 public:
  /// `finite_fault` is what a bad pivot that is finite means: `zero_pivot` or `not_positive`.
  pivot_record(executor& exec, extent members, pivot_fault finite_fault);
  /// For one matrix, of which this is known already.
  explicit pivot_record(pivot_finding known);

  cl_mem memory() const { return codes_on_device_.ref().memory; }
  /// Enqueues the check of `pivots`, a vector for each member from this one on.
  void check(const matrix_ref& pivots, extent first_member = 0);
  /// For a single matrix: a fault that kernels cannot see, which counts unless they find an
  /// earlier.
  void note(pivot_finding known) { known_ = known; }

  extent count() const { return members_; }
  /// These wait, the first time.
  pivot_finding of(extent member);
  extent first_failure();

 private:
  void fetch();

  std::shared_ptr<executor> exec_;
  extent members_;
  pivot_fault finite_fault_;
  pivot_finding known_;
  device_array codes_on_device_;
  std::vector<std::uint32_t> codes_;
  extent first_failure_ = -1;
};

/// What a word of pivot_record.cl says.
pivot_finding decoded_fault(std::uint32_t code, pivot_fault finite_fault);

/// A sentence for the user.
std::string describe(pivot_fault fault, extent row);

/// What a record of these pivots would find. It waits, and works in the word `code`.
pivot_finding find_bad_pivot(executor& exec, const matrix_ref& pivots, pivot_fault finite_fault,
                             const device_array& code);

/// The status of one matrix with these pivots, and with a fault that kernels cannot see.
pivot_status status_of_pivots(executor& exec, const matrix_ref& pivots, pivot_fault finite_fault,
                              const pivot_finding& known = {});

/// The one in the lower row, or `first` if the row is the same.
pivot_finding earlier_of(const pivot_finding& first, const pivot_finding& second);

}  // namespace clsolve::detail
