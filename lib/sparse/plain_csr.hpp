#pragma once

#include "codegen/multigrid_families.hpp"
#include "sparse/check_csr.hpp"

namespace clsolve::detail {

/// A matrix in the form of plain.cl: 32-bit indices from 0, in arrays that start their buffers.
/// Each of its arrays is someone else's, or is borrowed from the workspace for as long as it lives.
class plain_csr : public csr_ref {
 public:
  plain_csr() = default;
  /// `a` itself, or if that has another form, a copy of its pattern. Only enqueues.
  plain_csr(executor& exec, const csr_ref& a);
  /// One with room for its offsets, in which a kernel can count each row's entries.
  plain_csr(executor& exec, extent row_count, extent col_count);

  /// Turns those counts into offsets, and makes room for the columns. Returns false instead if
  /// there are more than `most_entries`. Waits.
  bool place_rows(executor& exec, extent most_entries = max_index);
  void borrow_columns(executor& exec);
  void borrow_values(executor& exec, element_type type, extent for_each_entry = 1);
  /// From a matrix with its pattern.
  void take_values_of(plain_csr other);
  void drop_values() { take_values_of({}); }

 private:
  std::unique_ptr<scratch> own_offsets_;
  std::unique_ptr<scratch> own_columns_;
  std::unique_ptr<scratch> own_values_;
};

inline program_key patterns_key() { return {families::patterns, element_type::float32}; }

/// The parameters `PLAIN` of plain.cl, for a matrix in that form. It need not have values.
inline argument plain(const csr_ref& a) { return argument::rows(a.offsets, a.columns, a.values); }

/// A kernel's loop over the rows of a matrix, each of which a team shares.
struct row_teams {
  /// In the GPU shape a member gets about `share` entries of an average row.
  row_teams(const executor& exec, const family& kernels, const csr_ref& a, extent share = 2);

  extent team = 1;
  extent groups;
};

/// Launches a kernel that takes `a` and then `more`, and gives each row to a work-item.
template <class... More>
void launch_by_row(const executor& exec, const program_key& key, std::string_view kernel,
                   const csr_ref& a, const More&... more) {
  launch(exec, key, kernel, {row_teams(exec, *key.kernels, a, max_index).groups},
         {plain(a), more...});
}

struct row_measures {
  extent total;
  extent longest;
};
/// For the lengths of the rows, and one spare number after them. Waits.
row_measures measure_rows(executor& exec, const matrix_ref& lengths);

/// Sets bit k of a word to whether the columns of some row of matrix k do not rise.
void find_disorder(const executor& exec, std::initializer_list<csr_ref> matrices,
                   const matrix_ref& word);

/// Sorts each row's columns, for a matrix that has no values yet.
void sort_pattern(executor& exec, csr_ref a);

/// It has sorted rows. Waits.
plain_csr transposed_pattern(executor& exec, const csr_ref& a);

/// Each entry becomes a full block of this size. Only enqueues.
plain_csr expanded(executor& exec, plain_csr a, extent height, extent width);

/// A copy that lasts.
device_array kept_copy(executor& exec, const matrix_ref& array);

}  // namespace clsolve::detail
