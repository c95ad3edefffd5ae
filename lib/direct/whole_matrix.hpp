#pragma once

#include <clsolve/csr_matrix.hpp>
#include <clsolve/direct.hpp>

#include "core/list.hpp"

namespace clsolve::detail {

/// A caller's square matrix with sorted rows, no duplicates and both triangles, on the host.
struct whole_matrix {
  any_host_matrix matrix;
  /// The values that the caller stores.
  extent given_entries = 0;
  /// How its values follow from those, as whole_matrix.cl has it. With no sources they are the
  /// same.
  index_list starts = {};
  index_list sources = {};

  /// Those of its copy on the device.
  extent device_bytes() const;
};

/// Which of the caller's entries stand for the matrix.
enum class given_part : std::uint8_t {
  all,
  /// One triangle if the other is empty, and otherwise all, which must then be symmetric.
  triangle_or_all,
  lower
};

/// These throw unless the matrix is square. The second waits.
whole_matrix whole_of(any_host_matrix a, given_part part, bool hermitian);
whole_matrix whole_of(executor& exec, const csr_ref& a, given_part part, bool hermitian);

/// Stores zeros for those of these rows' diagonal entries that are missing.
void store_diagonal(whole_matrix& a, const index_list& rows);

/// Takes the caller's values to those of the whole matrix, on the device.
class value_collector {
 public:
  value_collector(executor& exec, const whole_matrix& a, bool hermitian);

  /// Checks `given`. Only enqueues.
  void collect(executor& exec, const matrix_ref& given, const matrix_ref& values) const;
  extent bytes() const;
  extent given_entries() const { return given_entries_; }
  /// The whole matrix's entry at the place of each given one. Waits.
  index_list places_of_given(const executor& exec) const;

 private:
  extent given_entries_;
  bool hermitian_;
  device_array starts_;
  device_array sources_;
};

}  // namespace clsolve::detail
