#include "sparse/pattern.hpp"

#include "core/fail.hpp"
#include "sparse/check_csr.hpp"

#include <numeric>

namespace clsolve::detail {
namespace {

void require_countable(extent entries) {
  if (entries >= max_index)
    fail(error_code::unsupported, "factors are limited to {} entries, but this matrix has more",
         max_index - 1);
}

/// Returns false, having given up, at a row whose columns do not rise or that has no diagonal.
bool locate_diagonals(pattern& a) {
  for (std::int32_t row = 0; row < a.size(); ++row) {
    std::int32_t diagonal = -1;
    std::int32_t previous = -1;
    for (std::int32_t e = a.offsets[row]; e < a.offsets[row + 1]; ++e) {
      if (a.columns[e] <= previous) return false;
      previous = a.columns[e];
      if (previous == row) diagonal = e;
    }
    if (diagonal < 0) return false;
    a.diagonals[row] = diagonal;
  }
  return true;
}

/// A column and its source.
using placed = std::pair<std::int32_t, std::int32_t>;

/// One source for the entries in `same`, which share a row and a column.
std::int32_t merged_source(std::span<const placed> same, index_list& duplicates) {
  if (same.size() == 1) return same[0].second;
  require_countable(std::ssize(duplicates) + std::ssize(same) + 2);
  const std::int32_t source = -2 - duplicates.count();
  duplicates.push_back(static_cast<std::int32_t>(same.size()));
  for (const placed& entry : same) duplicates.push_back(entry.second);
  return source;
}

pattern sorted_and_merged(const pattern& raw) {
  pattern a;
  a.columns.reserve(raw.columns.size());
  a.sources.reserve(raw.columns.size());
  std::vector<placed> entries;
  for (std::int32_t row = 0; row < raw.size(); ++row) {
    entries.clear();
    for (std::int32_t e = raw.offsets[row]; e < raw.offsets[row + 1]; ++e)
      entries.emplace_back(raw.columns[e], e);
    if (std::ranges::find(entries, row, &placed::first) == entries.end())
      entries.emplace_back(row, pattern::no_source);
    std::ranges::sort(entries);
    for (auto first = entries.begin(), last = first; first != entries.end(); first = last) {
      while (last != entries.end() && last->first == first->first) ++last;
      a.add(first->first, merged_source({first, last}, a.duplicates));
    }
    a.end_row();
  }
  return a;
}

}  // namespace

std::optional<extent> pattern::first_missing_diagonal() const {
  for (std::int32_t row = 0; row < size() && !sources.empty(); ++row)
    if (sources[diagonals[row]] == no_source) return row;
  return std::nullopt;
}

void pattern::add(std::int32_t column, std::int32_t source) {
  require_countable(std::ssize(columns) + 1);
  if (column == offsets.count() - 1) diagonals.push_back(columns.count());
  columns.push_back(column);
  sources.push_back(source);
}

stored_pattern read_stored_pattern(const executor& exec, const csr_ref& a) {
  require_square(a);
  require_countable(a.entries);
  check_arrays(exec, a);
  stored_pattern raw;
  if (a.rows == 0) return raw;
  raw.offsets = read_indices<std::int32_t>(exec, a.offsets);
  raw.columns = read_indices<std::int32_t>(exec, a.columns);
  if (a.base == index_base::one) {
    for (std::int32_t& offset : raw.offsets) --offset;
    for (std::int32_t& column : raw.columns) --column;
  }
  return raw;
}

pattern read_pattern(const executor& exec, const csr_ref& a) {
  stored_pattern stored = read_stored_pattern(exec, a);
  pattern raw{
      std::move(stored.offsets), std::move(stored.columns), index_list::filled(a.rows), {}, {}};
  if (locate_diagonals(raw)) return raw;
  return sorted_and_merged(raw);
}

pattern diagonal_part(const pattern& a) {
  pattern part;
  part.duplicates = a.duplicates;
  for (std::int32_t row = 0; row < a.size(); ++row) {
    part.add(row, a.source(a.diagonals[row]));
    part.end_row();
  }
  return part;
}

pattern transposed(const pattern& a) {
  pattern t{index_list(a.offsets.size()), index_list(a.columns.size()),
            index_list(a.diagonals.size()), index_list(a.columns.size()), a.duplicates};
  for (const std::int32_t column : a.columns) ++t.offsets[column + 1];
  std::partial_sum(t.offsets.begin(), t.offsets.end(), t.offsets.begin());
  index_list next = t.offsets;
  for (std::int32_t row = 0; row < a.size(); ++row) {
    t.diagonals[row] = next[row];
    for (std::int32_t e = a.offsets[row]; e < a.offsets[row + 1]; ++e) {
      const std::int32_t place = next[a.columns[e]]++;
      t.columns[place] = row;
      t.sources[place] = a.source(e);
    }
  }
  return t;
}

pattern mirror_lower(const pattern& a) {
  pattern m{index_list(a.offsets.size()), {}, index_list(a.diagonals.size()), {}, a.duplicates};
  extent entries = a.size();
  for (std::int32_t row = 0; row < a.size(); ++row) {
    const auto below = a.side(row, false);
    for (const std::int32_t column : below) ++m.offsets[column + 1];
    m.offsets[row + 1] += static_cast<std::int32_t>(below.size()) + 1;
    entries += 2 * std::ssize(below);
  }
  require_countable(entries);
  std::partial_sum(m.offsets.begin(), m.offsets.end(), m.offsets.begin());
  m.columns = index_list::filled(entries);
  m.sources = index_list::filled(entries, pattern::no_source);

  index_list next = m.offsets;
  for (std::int32_t row = 0; row < a.size(); ++row) {
    for (std::int32_t e = a.offsets[row]; e <= a.diagonals[row]; ++e) {
      const std::int32_t column = a.columns[e];
      m.sources[next[row]] = a.source(e);
      m.columns[next[row]++] = column;
      if (column != row) m.columns[next[column]++] = row;
    }
    m.diagonals[row] = next[row] - 1;
  }
  return m;
}

}  // namespace clsolve::detail
