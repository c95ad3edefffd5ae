#include "files/builder.hpp"

#include <algorithm>
#include <cmath>

namespace clsolve::files {
namespace {

template <class T>
T as_scalar(complex value) {
  if constexpr (std::is_same_v<T, double>) {
    return value.real();
  } else {
    return value;
  }
}

template <class T>
host_matrix<T> dense_of(matrix_size size, const numbers& values, layout order) {
  std::vector<T> columns;
  columns.reserve(static_cast<std::size_t>(values.size()));
  for (int64_t j = 0; j < size.cols; ++j)
    for (int64_t i = 0; i < size.rows; ++i)
      columns.push_back(
          as_scalar<T>(values[order == layout::row_major ? i * size.cols + j : i + j * size.rows]));
  return host_matrix<T>::dense(size.rows, size.cols, std::move(columns));
}

}  // namespace

void numbers::append(complex value, bool as_complex) {
  if (as_complex && !is_complex) *this = complex_of(*this, {std::vector(parts.size(), 0.0)});
  parts.push_back(value.real());
  if (is_complex) parts.push_back(value.imag());
}

numbers complex_of(const numbers& real, const numbers& imaginary) {
  numbers both{.is_complex = true};
  for (int64_t k = 0; k < std::min(real.size(), imaginary.size()); ++k)
    both.parts.insert(both.parts.end(), {real.real(k), imaginary.real(k)});
  return both;
}

bool is_count(double value) {
  return value >= 0 && value <= max_count && value == std::trunc(value);
}

int64_t count_of(const input_stream& in, double value, std::string_view what) {
  if (!is_count(value))
    fail(in, "the {} is {}, but must be a whole number from 0 to the limit of {}", what, value,
         max_count);
  return static_cast<int64_t>(value);
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

std::vector<std::string_view> words_of(std::string_view line) {
  std::vector<std::string_view> words;
  for (line = trimmed(line); !line.empty(); line = trimmed(line.substr(words.back().size())))
    words.push_back(line.substr(0, line.find_first_of(" \t")));
  return words;
}

matrix_size size_of(const stored_matrix& a) {
  return std::visit(
      [](const auto& m) {
        if constexpr (requires { m.entries; }) {
          return matrix_size{m.rows, m.cols};
        } else {
          return matrix_size{m.rows(), m.cols()};
        }
      },
      a);
}

void check_claim(const input_stream& in, matrix_size size, int64_t entries) {
  if (entries > in.max_bytes().value_or(entries))
    fail(in, "the file is too short to hold {} entries; it is cut short or its header is wrong",
         entries);
  in.check_size(size.rows, size.cols, entries);
}

stored_matrix dense_matrix(const input_stream& in, matrix_size size, const numbers& values,
                           layout order) {
  in.check_size(size.rows, size.cols, values.size());
  if (values.size() != size.rows * size.cols)
    fail(in, "a {} by {} matrix cannot have {} values", size.rows, size.cols, values.size());
  if (values.is_complex) return dense_of<complex>(size, values, order);
  return dense_of<double>(size, values, order);
}

sparse_builder::sparse_builder(const input_stream& in, matrix_size size, int64_t entries,
                               bool is_complex, int64_t base, matrix_symmetry symmetry)
    : in_(in), size_(size), base_(base), symmetry_(symmetry) {
  in.check_size(size.rows, size.cols, entries);
  if (symmetry != matrix_symmetry::general && size.rows != size.cols)
    fail(in, "a matrix with a symmetry must be square, not {} by {}", size.rows, size.cols);
  if (is_complex) entries_.emplace<1>();
}

void sparse_builder::add(double row, double col, complex value) {
  const double i = row - static_cast<double>(base_);
  const double j = col - static_cast<double>(base_);
  if (!is_count(i) || !is_count(j) || i >= static_cast<double>(size_.rows) ||
      j >= static_cast<double>(size_.cols))
    fail_at(in_, 0, "there is an entry ({}, {}), but the matrix is {} by {} and counts from {}",
            row, col, size_.rows, size_.cols, base_);
  append(static_cast<std::int32_t>(i), static_cast<std::int32_t>(j), value);
  if (symmetry_ == matrix_symmetry::general || i == j) return;
  if (symmetry_ == matrix_symmetry::hermitian) value = std::conj(value);
  if (symmetry_ == matrix_symmetry::skew_symmetric) value = -value;
  append(static_cast<std::int32_t>(j), static_cast<std::int32_t>(i), value);
}

void sparse_builder::append(std::int32_t i, std::int32_t j, complex value) {
  std::visit(
      [&]<class T>(std::vector<triplet<T>>& entries) {
        if (std::ssize(entries) == max_count)
          fail_at(in_, 0, "the matrix is past the limit of {} entries", max_count);
        entries.push_back({i, j, as_scalar<T>(value)});
      },
      entries_);
}

void sparse_builder::for_each_run(
    const numbers& offsets, int64_t count,
    const std::function<void(int64_t, int64_t, int64_t)>& visit) const {
  const std::vector<double>& all = offsets.parts;
  if (all.empty() || offsets.is_complex || !std::ranges::all_of(all, is_count) ||
      !std::ranges::is_sorted(all) || all.front() != static_cast<double>(base_) ||
      all.back() != static_cast<double>(base_ + count))
    fail_at(in_, 0, "the pointers to the rows or columns must rise from {} to {}", base_,
            base_ + count);
  for (int64_t k = 0; k + 1 < offsets.size(); ++k)
    visit(k, static_cast<int64_t>(offsets.real(k)) - base_,
          static_cast<int64_t>(offsets.real(k + 1)) - base_);
}

void sparse_builder::add_compressed(layout order, const numbers& offsets, const numbers& indices,
                                    const numbers* values) {
  const bool by_rows = order == layout::row_major;
  if (offsets.size() != (by_rows ? size_.rows : size_.cols) + 1 ||
      (values != nullptr && values->size() != indices.size()))
    fail_at(in_, 0, "the lengths of the arrays do not fit a {} by {} matrix with {} entries",
            size_.rows, size_.cols, indices.size());
  bool has_lower = false;
  bool has_upper = false;
  for_each_run(offsets, indices.size(), [&](int64_t line, int64_t first, int64_t end) {
    for (int64_t e = first; e < end; ++e) {
      auto i = static_cast<double>(line + base_);
      double j = indices.real(e);
      if (!by_rows) std::swap(i, j);
      add(i, j, values != nullptr ? (*values)[e] : 1);
      has_lower = has_lower || i > j;
      has_upper = has_upper || i < j;
    }
  });
  if (symmetry_ != matrix_symmetry::general && has_lower && has_upper)
    fail_at(in_, 0, "a file with a symmetry stores one triangle, but this has entries in both");
}

stored_matrix sparse_builder::finish() {
  return std::visit(
      [&]<class T>(std::vector<triplet<T>>& entries) {
        return stored_matrix(entry_list<T>{size_.rows, size_.cols, std::move(entries)});
      },
      entries_);
}

stored_matrix sparse_of_triplets(const input_stream& in, const numbers& cells, int64_t width,
                                 matrix_size size) {
  sparse_builder a(in, size, cells.size() / width, cells.is_complex || width == 4, 1);
  for (int64_t k = 0; k + width <= cells.size(); k += width)
    a.add(cells.real(k), cells.real(k + 1),
          width == 4 ? complex(cells.real(k + 2), cells.real(k + 3)) : cells[k + 2]);
  return a.finish();
}

}  // namespace clsolve::files
