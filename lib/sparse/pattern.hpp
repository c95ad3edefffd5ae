#pragma once

#include <clsolve/csr.hpp>

#include "core/numbers.hpp"

#include <optional>
#include <vector>

namespace clsolve::detail {

using index_list = std::vector<std::int32_t>;

/// Positions `first` to `last` of an array.
struct entry_range {
  std::int32_t first;
  std::int32_t last;

  std::int32_t size() const { return last - first; }
};

/// A square matrix's pattern on the host, for analysis: zero-based, with sorted rows and no
/// duplicates. Each entry remembers where its value is in the caller's array.
class pattern {
 public:
  /// Reads the pattern back, and waits. Throws unless `a` is square and within the limits.
  pattern(const executor& exec, const csr_ref& a);

  std::int32_t size() const { return static_cast<std::int32_t>(diagonals_.size()); }
  std::int32_t column(std::int32_t entry) const { return columns_[to_size(entry)]; }

  /// The entries of a row that lie strictly in one triangle.
  entry_range side(std::int32_t row, bool upper) const {
    const std::int32_t middle = diagonals_[to_size(row)];
    if (!upper) return {offsets_[to_size(row)], middle};
    return {middle + (has_diagonal(row) ? 1 : 0), offsets_[to_size(row) + 1]};
  }

  /// An entry's value, in the encoding of gather.cl.
  std::int32_t source(std::int32_t entry) const {
    return sources_.empty() ? entry : sources_[to_size(entry)];
  }
  index_list diagonal_sources() const;
  const index_list& duplicates() const { return duplicates_; }

  std::optional<extent> first_missing_diagonal() const;

 private:
  bool has_diagonal(std::int32_t row) const {
    const std::int32_t middle = diagonals_[to_size(row)];
    return middle < offsets_[to_size(row) + 1] && column(middle) == row;
  }
  bool locate_diagonals();
  void sort_and_merge();

  index_list offsets_;
  index_list columns_;
  /// Each row's first entry that is not below the diagonal.
  index_list diagonals_;
  /// Empty if the caller's rows were sorted and had no duplicates.
  index_list sources_;
  index_list duplicates_;
};

}  // namespace clsolve::detail
