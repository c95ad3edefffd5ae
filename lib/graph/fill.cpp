#include "graph/fill.hpp"

#include <algorithm>
#include <queue>

namespace clsolve::detail {
namespace {

/// Finds the rows of ILU(k). A's entries have level 0, and an elimination makes an entry whose
/// level is one more than the sum of the two that made it.
class levelled_rows {
 public:
  levelled_rows(std::int32_t n, int most) : most_(most), in_row_(list<extent>::filled(n, -1)) {}

  void fill(std::int32_t row, const pattern& done, index_list& columns) {
    std::priority_queue<std::int32_t, std::vector<std::int32_t>, std::greater<>> pending;
    for (const std::int32_t column : columns) {
      in_row_[column] = 0;
      if (column < row) pending.push(column);
    }
    while (!pending.empty()) {
      const std::int32_t k = pending.top();
      pending.pop();
      for (std::int32_t e = done.diagonals[k] + 1; e < done.offsets[k + 1] && in_row_[k] < most_;
           ++e) {
        const std::int32_t column = done.columns[e];
        const extent level = in_row_[k] + levels_[e] + 1;
        if (level > most_ || (in_row_[column] >= 0 && in_row_[column] <= level)) continue;
        if (std::exchange(in_row_[column], level) >= 0) continue;
        columns.push_back(column);
        if (column < row) pending.push(column);
      }
    }
    std::ranges::sort(columns);
    for (const std::int32_t column : columns)
      levels_.push_back(static_cast<std::int32_t>(std::exchange(in_row_[column], -1)));
  }

 private:
  int most_;
  /// The level of each column in the current row, or -1.
  list<extent> in_row_;
  /// Of each entry of the earlier rows.
  index_list levels_;
};

std::optional<pattern> filled_by(levelled_rows rows, const pattern& a, extent most_entries) {
  pattern filled;
  filled.duplicates = a.duplicates;
  index_list columns;
  for (std::int32_t row = 0; row < a.size(); ++row) {
    const auto given = a.columns.range(a.offsets[row], a.offsets[row + 1]);
    columns.assign(given.begin(), given.end());
    rows.fill(row, filled, columns);
    if (std::ssize(filled.columns) + std::ssize(columns) > most_entries) return std::nullopt;
    std::int32_t e = a.offsets[row];
    for (const std::int32_t column : columns) {
      const bool in_a = e < a.offsets[row + 1] && a.columns[e] == column;
      filled.add(column, in_a ? a.source(e++) : pattern::no_source);
    }
    filled.end_row();
  }
  return filled;
}

}  // namespace

std::optional<pattern> with_fill(pattern a, int level, extent most_entries) {
  if (std::ssize(a.columns) > most_entries) return std::nullopt;
  if (level == 0) return a;
  return filled_by(levelled_rows(a.size(), level), a, most_entries);
}

}  // namespace clsolve::detail
