#pragma once

#include <clsolve/pivot_status.hpp>

#include "core/view.hpp"
#include "runtime/executor.hpp"

namespace clsolve::detail {

/// The first bad pivot of each member of a batch. Kernels note them, in the code of
/// pivot_record.cl, and they stay on the device until someone asks.
class pivot_record {
 public:
  struct finding {
    pivot_fault fault = pivot_fault::none;
    extent row = -1;
  };

  /// `finite_fault` is what a bad pivot that is finite means: `zero_pivot` or `not_positive`.
  pivot_record(executor& exec, extent members, pivot_fault finite_fault);

  cl_mem memory() const { return codes_on_device_.ref().memory; }
  /// Enqueues the check of `pivots`, a vector for each member.
  void check(const matrix_ref& pivots);
  /// For a single matrix whose pattern lacks this diagonal entry. ILU may fill in its pivot.
  void note_missing(extent row) { first_missing_ = row; }

  extent count() const { return members_; }
  /// These wait, the first time.
  finding of(extent member);
  extent first_failure();

 private:
  void fetch();

  std::shared_ptr<executor> exec_;
  extent members_;
  pivot_fault finite_fault_;
  std::optional<extent> first_missing_;
  device_array codes_on_device_;
  std::vector<std::uint32_t> codes_;
  extent first_failure_ = -1;
};

/// A sentence for the user.
std::string describe(pivot_fault fault, extent row);

/// Whether a record of these pivots would find no fault. It waits, and works in the word `code`.
bool are_usable(executor& exec, const matrix_ref& pivots, pivot_fault finite_fault,
                const device_array& code);

}  // namespace clsolve::detail
