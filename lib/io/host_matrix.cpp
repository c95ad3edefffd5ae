#include <clsolve/host_matrix.hpp>

#include <algorithm>
#include <complex>
#include <numeric>
#include <utility>

#include "core/fail.hpp"
#include "io/limits.hpp"

namespace clsolve {
namespace {

using detail::max_count;
using detail::require;

void check_extents(std::int64_t rows, std::int64_t cols) {
  require(std::min(rows, cols) >= 0 && std::max(rows, cols) <= max_count,
          "a matrix cannot be {} by {}; rows and columns must each be from 0 to {}", rows, cols,
          max_count);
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
  require(std::ssize(entries) <= max_count, "a sparse matrix holds at most {} entries, not {}",
          max_count, entries.size());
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
