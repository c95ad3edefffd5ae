#include "sparse/pattern.hpp"

#include "core/fail.hpp"
#include "sparse/check_csr.hpp"

#include <numeric>

namespace clsolve::detail {

pattern::pattern(const executor& exec, const csr_ref& a) {
  require(a.rows == a.cols, "the matrix is {} by {}, but it must be square", a.rows, a.cols);
  if (a.entries >= max_index)
    fail(error_code::unsupported, "the matrix has {} entries, but factors are limited to {}",
         a.entries, max_index - 1);
  check_arrays(exec, a);
  offsets_ = read_indices<std::int32_t>(exec, a.offsets);
  columns_ = read_indices<std::int32_t>(exec, a.columns);
  if (a.base == index_base::one) {
    for (std::int32_t& offset : offsets_) --offset;
    for (std::int32_t& column : columns_) --column;
  }
  diagonals_.resize(to_size(a.rows));
  if (!locate_diagonals()) {
    sort_and_merge();
    locate_diagonals();
  }
}

/// Returns false, having given up, if some row's columns do not strictly rise.
bool pattern::locate_diagonals() {
  for (std::int32_t row = 0; row < size(); ++row) {
    std::int32_t middle = offsets_[to_size(row)];
    std::int32_t previous = -1;
    for (std::int32_t e = middle; e < offsets_[to_size(row) + 1]; ++e) {
      if (column(e) <= previous) return false;
      previous = column(e);
      middle += previous < row ? 1 : 0;
    }
    diagonals_[to_size(row)] = middle;
  }
  return true;
}

void pattern::sort_and_merge() {
  index_list order(columns_.size());
  std::iota(order.begin(), order.end(), 0);
  index_list offsets{0};
  index_list columns;
  columns.reserve(columns_.size());
  sources_.reserve(columns_.size());

  for (std::size_t row = 0; row < diagonals_.size(); ++row) {
    auto first = order.begin() + offsets_[row];
    const auto last = order.begin() + offsets_[row + 1];
    std::ranges::sort(first, last, {}, [&](std::int32_t e) { return std::pair(column(e), e); });
    while (first != last) {
      const std::int32_t col = column(*first);
      const auto next = std::find_if(first, last, [&](std::int32_t e) { return column(e) != col; });
      columns.push_back(col);
      if (next - first == 1) {
        sources_.push_back(*first);
      } else {
        if (std::ssize(duplicates_) >= max_index - 1)
          fail(error_code::unsupported,
               "the matrix has too many duplicate entries; sum them first");
        sources_.push_back(-2 - static_cast<std::int32_t>(duplicates_.size()));
        duplicates_.push_back(static_cast<std::int32_t>(next - first));
        duplicates_.insert(duplicates_.end(), first, next);
      }
      first = next;
    }
    offsets.push_back(static_cast<std::int32_t>(columns.size()));
  }
  offsets_ = std::move(offsets);
  columns_ = std::move(columns);
}

index_list pattern::diagonal_sources() const {
  index_list sources(diagonals_.size());
  for (std::int32_t row = 0; row < size(); ++row)
    sources[to_size(row)] = has_diagonal(row) ? source(diagonals_[to_size(row)]) : -1;
  return sources;
}

std::optional<extent> pattern::first_missing_diagonal() const {
  for (std::int32_t row = 0; row < size(); ++row)
    if (!has_diagonal(row)) return row;
  return std::nullopt;
}

}  // namespace clsolve::detail
