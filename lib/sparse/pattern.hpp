#pragma once

#include <clsolve/csr.hpp>

#include "core/list.hpp"

#include <optional>

namespace clsolve::detail {

/// A square matrix's pattern on the host, for analysis: zero-based, with sorted rows, no duplicates
/// and every diagonal entry. Each entry remembers where its value is in the caller's array.
struct pattern {
  /// The source of an entry that the caller does not store, which is zero.
  static constexpr std::int32_t no_source = -1;

  index_list offsets{0};
  index_list columns;
  /// The position of each row's diagonal entry.
  index_list diagonals;
  /// In the encoding of sources.cl. Empty if each entry is at its own position.
  index_list sources;
  index_list duplicates;

  std::int32_t size() const { return diagonals.count(); }
  std::int32_t source(std::int32_t entry) const { return sources.empty() ? entry : sources[entry]; }

  /// The columns of a row that lie strictly in one triangle.
  std::span<const std::int32_t> side(std::int32_t row, bool upper) const {
    return upper ? columns.range(diagonals[row] + 1, offsets[row + 1])
                 : columns.range(offsets[row], diagonals[row]);
  }

  std::optional<extent> first_missing_diagonal() const;

  /// For building one: adds an entry to the open row, in order of column, or closes the row.
  void add(std::int32_t column, std::int32_t source);
  void end_row() { offsets.push_back(columns.count()); }
};

/// A square matrix's rows as the caller stores them, but counted from 0.
struct stored_pattern {
  index_list offsets{0};
  index_list columns;
};

/// These read the pattern back, and wait. They throw unless `a` is square and within the limits.
stored_pattern read_stored_pattern(const executor& exec, const csr_ref& a);
pattern read_pattern(const executor& exec, const csr_ref& a);

pattern diagonal_part(const pattern& a);

/// The entries keep their sources.
pattern transposed(const pattern& a);

/// The lower triangle of `a`, with its mirror image, which has no sources, above the diagonal.
pattern mirror_lower(const pattern& a);

}  // namespace clsolve::detail
