#pragma once

#include <clsolve/csr_matrix.hpp>

#include "core/list.hpp"
#include "runtime/executor.hpp"

namespace clsolve::detail {

/// What factors need to condense a matrix onto some kept unknowns. The factors, and the values that
/// they are given, are those of the *masked* matrix, which has the identity in the kept rows and
/// columns. Its pattern is the whole matrix's, so the same fronts make the Schur complement.
struct front_border {
  /// The whole matrix's values are copied from the host.
  front_border(executor& exec, const any_host_matrix& whole, const index_list& kept_unknowns);

  /// Sets the masked matrix's values from `values`. Only enqueues.
  void mask(executor& exec, const csr_ref& masked) const;
  extent bytes() const;

  device_array values;
  device_array kept;
  /// For each unknown, itself or, if it is kept, the order plus its place among those.
  device_array selection;
  /// By columns.
  device_array complement;
};

/// The same on the host. The kept unknowns' diagonal entries must be stored.
void mask_kept(any_host_matrix& a, const index_list& kept);

}  // namespace clsolve::detail
