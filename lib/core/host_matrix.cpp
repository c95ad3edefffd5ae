#include <clsolve/host_matrix.hpp>

#include <algorithm>
#include <complex>
#include <numeric>
#include <utility>

#include "core/fail.hpp"
#include "core/numbers.hpp"

namespace clsolve {
namespace {

using detail::max_index;
using detail::require;

void check_extents(std::int64_t rows, std::int64_t cols) {
  require(std::min(rows, cols) >= 0 && std::max(rows, cols) <= max_index,
          "a matrix cannot be {} by {}; rows and columns must each be from 0 to {}", rows, cols,
          max_index);
}

/// A stable counting sort on a key from 0 to `keys - 1`.
template <class T, class Key>
std::vector<triplet<T>> sorted_by(const std::vector<triplet<T>>& entries, std::int64_t keys,
                                  Key key) {
  std::vector<std::uint32_t> next(static_cast<std::size_t>(keys));
  for (const auto& entry : entries) ++next[static_cast<std::size_t>(key(entry))];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), std::uint32_t{0});
  std::vector<triplet<T>> sorted(entries.size());
  for (const auto& entry : entries) sorted[next[static_cast<std::size_t>(key(entry))]++] = entry;
  return sorted;
}

template <class T>
bool is_row_major(const std::vector<triplet<T>>& entries) {
  return std::ranges::is_sorted(entries, {}, [](const auto& e) { return std::pair(e.row, e.col); });
}

template <class T>
std::vector<triplet<T>> to_row_major(const std::vector<triplet<T>>& entries, std::int64_t rows,
                                     std::int64_t cols) {
  const auto row = [](const auto& e) { return e.row; };
  auto sorted = sorted_by(entries, rows, row);
  if (is_row_major(sorted)) return sorted;  // One pass is enough for input in column order.

  // Columns go digit by digit, so that a wide matrix needs no counter for each column.
  constexpr std::int64_t base = 1 << 16;
  for (int shift = 0; (cols - 1) >> shift > 0; shift += 16)
    sorted = sorted_by(sorted, std::min(cols, base),
                       [shift](const auto& e) { return (e.col >> shift) % base; });
  return sorted_by(sorted, rows, row);
}

/// Checks a CSR pattern, counts it from 0 and trims it. Returns whether each row's columns rise.
bool to_base_zero(std::int64_t rows, std::int64_t cols, std::int64_t capacity, std::int32_t base,
                  std::vector<std::int32_t>& offsets, std::vector<std::int32_t>& columns) {
  require(std::ssize(offsets) > rows, "{} rows need {} offsets, but there are {}", rows, rows + 1,
          offsets.size());
  require(offsets[0] == base,
          "row {0} starts at offset {1}, but with index base {0} it must be {0}", base, offsets[0]);
  offsets.resize(static_cast<std::size_t>(rows) + 1);
  offsets[0] = 0;
  bool rising = true;
  auto column = columns.begin();
  for (std::int64_t row = 0; row < rows; ++row) {
    std::int32_t& end = offsets.begin()[row + 1];
    const std::int64_t start = column - columns.begin() + base;
    require(end >= start, "row {} runs from offset {} to {}, but offsets may not fall", row + base,
            start, end);
    require(end - base <= capacity,
            "row {} runs from offset {} to {}, but there are only {} columns and values",
            row + base, start, end, capacity);
    end -= base;
    for (std::int32_t previous = -1; column != columns.begin() + end; previous = *column++) {
      require(*column >= base && *column - base < cols,
              "row {} has an entry in column {}, but the columns are numbered from {} to {}",
              row + base, *column, base, cols - 1 + base);
      *column -= base;
      rising = rising && *column > previous;
    }
  }
  columns.erase(column, columns.end());
  return rising;
}

}  // namespace

template <class T>
host_matrix<T> host_matrix<T>::dense(std::int64_t rows, std::int64_t cols, std::vector<T> values) {
  check_extents(rows, cols);
  require(std::ssize(values) == rows * cols, "a dense {} by {} matrix needs {} values, not {}",
          rows, cols, rows * cols, values.size());
  host_matrix matrix;
  matrix.rows_ = rows;
  matrix.cols_ = cols;
  matrix.values_ = std::move(values);
  return matrix;
}

template <class T>
host_matrix<T> host_matrix<T>::sparse(std::int64_t rows, std::int64_t cols,
                                      const std::vector<triplet<T>>& entries) {
  check_extents(rows, cols);
  require(std::ssize(entries) <= max_index, "a sparse matrix holds at most {} entries, not {}",
          max_index, entries.size());
  for (const auto& e : entries)
    require(e.row >= 0 && e.row < rows && e.col >= 0 && e.col < cols,
            "entry ({}, {}) lies outside the {} by {} matrix; rows and columns count from 0", e.row,
            e.col, rows, cols);

  std::vector<triplet<T>> sorted;
  if (!is_row_major(entries)) sorted = to_row_major(entries, rows, cols);

  host_matrix matrix;
  matrix.rows_ = rows;
  matrix.cols_ = cols;
  matrix.offsets_.resize(static_cast<std::size_t>(rows) + 1);
  matrix.columns_.reserve(entries.size());
  matrix.values_.reserve(entries.size());
  for (const auto& [row, col, value] : sorted.empty() ? entries : sorted) {
    auto& row_length = matrix.offsets_[static_cast<std::size_t>(row) + 1];
    if (row_length > 0 && matrix.columns_.back() == col) {
      matrix.values_.back() += value;
    } else {
      ++row_length;
      matrix.columns_.push_back(col);
      matrix.values_.push_back(value);
    }
  }
  std::partial_sum(matrix.offsets_.begin(), matrix.offsets_.end(), matrix.offsets_.begin());
  return matrix;
}

template <class T>
host_matrix<T> host_matrix<T>::csr(std::int64_t rows, std::int64_t cols,
                                   std::vector<std::int32_t> offsets,
                                   std::vector<std::int32_t> columns, std::vector<T> values,
                                   index_base base) {
  check_extents(rows, cols);
  const std::int64_t capacity = std::min(std::ssize(columns), std::ssize(values));
  const bool canonical =
      to_base_zero(rows, cols, capacity, detail::first_index(base), offsets, columns);
  values.resize(columns.size());
  host_matrix matrix;
  matrix.rows_ = rows;
  matrix.cols_ = cols;
  matrix.offsets_ = std::move(offsets);
  matrix.columns_ = std::move(columns);
  matrix.values_ = std::move(values);
  if (canonical) return matrix;

  std::vector<triplet<T>> entries;
  entries.reserve(matrix.values_.size());
  matrix.for_each([&](std::int64_t i, std::int64_t j, const T& value) {
    entries.push_back({static_cast<std::int32_t>(i), static_cast<std::int32_t>(j), value});
  });
  return sparse(rows, cols, entries);
}

template <class T>
host_matrix<T> host_matrix<T>::to_dense() const {
  if (is_dense()) return *this;
  std::vector<T> values;
  require(std::cmp_less_equal(rows_ * cols_, values.max_size()),
          "a {} by {} matrix is too large to be dense", rows_, cols_);
  values.resize(static_cast<std::size_t>(rows_ * cols_));
  for_each([&](std::int64_t i, std::int64_t j, const T& value) {
    values[static_cast<std::size_t>(i + j * rows_)] = value;
  });
  return dense(rows_, cols_, std::move(values));
}

template <class T>
host_matrix<T> host_matrix<T>::to_sparse() const {
  if (!is_dense()) return *this;
  std::vector<triplet<T>> entries;
  for_each([&](std::int64_t i, std::int64_t j, const T& value) {
    if (value != T{})
      entries.push_back({static_cast<std::int32_t>(i), static_cast<std::int32_t>(j), value});
  });
  return sparse(rows_, cols_, entries);
}

template class host_matrix<float>;
template class host_matrix<double>;
template class host_matrix<std::complex<float>>;
template class host_matrix<std::complex<double>>;

}  // namespace clsolve
