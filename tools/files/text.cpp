// What a table of numbers stands for: dense rows, triplets, or the output of hypre.

#include "files/formats.hpp"
#include "files/table.hpp"

#include <algorithm>

namespace clsolve::files {
namespace {

using rows_view = std::span<const text_table::row>;

class table_meaning {
 public:
  table_meaning(const input_stream& in, text_table table, const request& wanted)
      : in_(in), table_(std::move(table)), wanted_(wanted), rows_(table_.rows) {}

  any_matrix read() {
    const int64_t width = rows_.back().width;
    if (width == 2 && is_hypre_vector()) return hypre_vector();
    if (wanted_.role != role::matrix) return vectors();
    if (width == 3 && rows_[0].width == 4 && are_counts(rows_[0])) return hypre_matrix();
    if (rows_.size() > 1 && rows_[0].width < std::min<int64_t>(width, 4) && are_counts(rows_[0]))
      take_size_line();
    require_equal_widths();
    return layout_found() == text_layout::dense ? dense_rows() : triplets();
  }

 private:
  double cell(const text_table::row& r, int64_t k) const { return table_.real(r, k); }
  int64_t count(const text_table::row& r, int64_t k) const {
    return static_cast<int64_t>(cell(r, k));
  }
  bool are_counts(const text_table::row& r) const {
    for (int64_t k = 0; k < r.width; ++k)
      if (!is_count(cell(r, k))) return false;
    return true;
  }

  void require_equal_widths() const {
    for (const text_table::row& r : rows_)
      if (r.width != rows_[0].width)
        fail_at(in_, r.line, "the line has {} numbers, but line {} has {}{}", r.width,
                rows_[0].line, rows_[0].width,
                r.width + rows_[0].width == 3 ? "; in a single column, write decimal points" : "");
  }

  /// It has the order, or the rows and the columns; or the entries, alone or after either.
  void take_size_line() {
    const text_table::row& first = rows_[0];
    size_ = {count(first, 0), count(first, std::min<int64_t>(first.width - 1, 1))};
    rows_ = rows_.subspan(1);
    const bool counts_lines = count(first, first.width - 1) == std::ssize(rows_);
    if (counts_lines && first.width == 1 && rows_[0].width != std::ssize(rows_)) size_.reset();
    const auto is_inside = [&](const text_table::row& r) {
      return r.width < 2 || cell(r, 1) <= cell(first, 0);
    };
    if (counts_lines && first.width == 2 && std::ranges::all_of(rows_, is_inside))
      size_ = {count(first, 0), count(first, 0)};
    if (first.width == 3 && count(first, 2) != std::ssize(rows_))
      fail_at(in_, first.line, "this looks like a size line for {} entries, but {} follow it",
              count(first, 2), rows_.size());
  }

  /// A first triplet that bounds the others is a size line if it counts them or comes again.
  bool starts_with_size_line() const {
    const text_table::row& first = rows_[0];
    if (size_ || first.width != 3 || rows_.size() < 2 || !are_counts(first) || cell(first, 2) == 0)
      return false;
    bool repeated = false;
    for (const text_table::row& r : rows_.subspan(1)) {
      if (cell(r, 0) > cell(first, 0) || cell(r, 1) > cell(first, 1)) return false;
      repeated = repeated || (cell(r, 0) == cell(first, 0) && cell(r, 1) == cell(first, 1));
    }
    return repeated || count(first, 2) == std::ssize(rows_) - 1;
  }

  bool has_indices() const {
    return std::ranges::all_of(rows_, [&](const text_table::row& r) {
      return is_count(cell(r, 0)) && is_count(cell(r, 1));
    });
  }

  /// Whether the same indices, with no gap, come as rows and as columns, and some more than once.
  bool fills_a_square(rows_view rows) const {
    const auto distinct = [&](int64_t k) {
      std::vector<double> all;
      for (const text_table::row& r : rows) all.push_back(cell(r, k));
      std::ranges::sort(all);
      all.erase(std::ranges::unique(all).begin(), all.end());
      return all;
    };
    const std::vector<double> used = distinct(0);
    return used == distinct(1) && used.size() > 1 && used.size() < rows.size() &&
           used.front() <= 1 && used.back() - used.front() + 1 == static_cast<double>(used.size());
  }

  text_layout layout_found() const {
    if (wanted_.layout) return *wanted_.layout;
    const int64_t width = rows_[0].width;
    if (width < 3 || width > 4) return text_layout::dense;
    if (wanted_.base || table_.has_triplets) return text_layout::triplets;
    if (!has_indices()) return text_layout::dense;
    const bool is_square = std::ssize(rows_) == width;
    if (size_ && size_->rows == std::ssize(rows_) && size_->cols == width)
      return text_layout::dense;
    if (size_ || (!is_square && fills_a_square(rows_.subspan(starts_with_size_line() ? 1 : 0))))
      return text_layout::triplets;
    fail_at(in_, 0,
            "its {} columns may be triplets (row, column, value) or a dense {} by {} matrix; give "
            "--layout triplets or --layout dense",
            width, rows_.size(), width);
  }

  any_matrix dense_rows() const {
    const matrix_size size{std::ssize(rows_), rows_[0].width};
    if (size_ && (size_->rows != size.rows || size_->cols != size.cols))
      fail_at(in_, rows_[0].line, "the line has {} numbers, but the first has {}", size.cols,
              table_.rows[0].width);
    bool counts_columns =
        !wanted_.layout && wanted_.role == role::matrix && size.rows == size.cols + 1;
    for (int64_t k = 0; counts_columns && k < size.cols; ++k)
      counts_columns = cell(rows_[0], k) == static_cast<double>(k);
    if (counts_columns)
      fail_at(in_, rows_[0].line,
              "this line may number the columns; remove it, or keep it with --layout dense");
    if (may_number_rows())
      fail_at(in_, 0, "its first column may number the rows; remove it, or {}",
              wanted_.role == role::matrix ? "keep it with --layout dense"
                                           : "write its numbers with decimal points");
    return cells_as(size);
  }

  bool may_number_rows() const {
    const int64_t width = rows_[0].width;
    double next = cell(rows_[0], 0);
    if (wanted_.layout || !table_.starts_with_integer || width < 2 || rows_.size() < 3 ||
        (next != 0 && next != 1) ||
        (wanted_.role == role::matrix && width != std::ssize(rows_) + 1))
      return false;
    return std::ranges::all_of(rows_,
                               [&](const text_table::row& r) { return cell(r, 0) == next++; });
  }

  /// The last of the table's cells, row by row.
  any_matrix cells_as(matrix_size size) const {
    numbers values{.is_complex = table_.is_complex};
    for (const complex& value :
         std::span(table_.cells).last(static_cast<std::size_t>(size.rows * size.cols))) {
      values.parts.push_back(value.real());
      if (values.is_complex) values.parts.push_back(value.imag());
    }
    return dense_matrix(in_, size, values, layout::row_major);
  }

  any_matrix vectors() const {
    // Fortran and R wrap one vector over lines of three or more, of which the last is short.
    const int64_t width = rows_[0].width;
    if (width > 2 && rows_.back().width < width &&
        std::ranges::count(rows_, width, &text_table::row::width) == std::ssize(rows_) - 1)
      return cells_as({std::ssize(table_.cells), 1});
    require_equal_widths();
    if (table_.may_have_decimal_commas && rows_[0].width == 2)
      fail_at(in_, rows_[0].line,
              "each line may be two numbers, or one with a decimal comma or grouped digits; put a "
              "space after each comma, or write decimal points and no grouping");
    return dense_rows();
  }

  any_matrix triplets() {
    if (rows_[0].width < 3 || rows_[0].width > 4)
      fail_at(in_, rows_[0].line,
              "a triplet has 3 numbers, or 4 if it is complex, but the line has {}",
              rows_[0].width);
    if (starts_with_size_line()) take_size_line();
    const int64_t base = wanted_.base == index_base::zero ? 0 : 1;
    matrix_size size;
    for (const text_table::row& r : rows_) {
      const double lowest = std::min(cell(r, 0), cell(r, 1));
      if (!is_count(cell(r, 0)) || !is_count(cell(r, 1)))
        fail_at(in_, r.line, "the row and the column must be whole numbers, up to the limit of {}",
                max_count);
      if (lowest < static_cast<double>(base))
        fail_at(in_, r.line,
                "there is an index of 0; if the file counts from 0, give --index-base 0");
      size = {std::max(size.rows, count(r, 0) + 1 - base),
              std::max(size.cols, count(r, 1) + 1 - base)};
      if (size_ && (size.rows > size_->rows || size.cols > size_->cols))
        fail_at(
            in_, r.line,
            "this triplet is outside {} by {}, which the first line of numbers gives as the size",
            size_->rows, size_->cols);
    }
    return sparse_rows(size_.value_or(size), base);
  }

  /// Passes over the lines with which hypre starts each part.
  any_matrix sparse_rows(matrix_size size, int64_t base) const {
    const int64_t width = rows_.back().width;
    sparse_builder a(in_, size, std::ssize(rows_), table_.is_complex || width == 4, base);
    for (const text_table::row& r : rows_)
      if (r.width == width)
        a.add(cell(r, 0), cell(r, 1),
              width == 4 ? complex(cell(r, 2), cell(r, 3)) : table_.at(r, 2));
    return a.finish();
  }

  /// Each process writes a part, which starts with the first and last of its rows and its columns.
  any_matrix hypre_matrix() const {
    const int64_t base = std::min<int64_t>(count(rows_[0], 0), 1);
    matrix_size size;
    double last_column = 0;
    bool joins = true;
    for (const text_table::row& r : rows_) {
      if (r.width == 3) {
        last_column = std::max(last_column, cell(r, 1));
        continue;
      }
      if (r.width != 4 || !are_counts(r))
        fail_at(in_, r.line, "the line has {} numbers, but hypre's triplets have 3", r.width);
      joins = joins && count(r, 0) == base + size.rows;
      size = {count(r, 1) + 1 - base, count(r, 3) + 1 - base};
    }
    if (!joins || last_column >= static_cast<double>(base + size.cols))
      fail_at(in_, 0,
              "this looks like part of a matrix from hypre; join all the parts in order, "
              "as cat NAME.0* does");
    return sparse_rows(size, base);
  }

  /// Each part has its first and last index, and then each index with its value.
  bool is_hypre_vector() const {
    double next = cell(rows_[0], 0);
    double last = next - 1;
    for (const text_table::row& r : rows_) {
      if (r.width != 2 || cell(r, 0) != next) return false;
      if (next <= last) {
        ++next;
      } else if (last = cell(r, 1); last < next) {
        return false;
      }
    }
    return next == last + 1 && are_counts(rows_[0]) && !table_.is_complex && !wanted_.layout &&
           rows_.size() > 2;
  }

  any_matrix hypre_vector() const {
    numbers values;
    for (std::size_t k = 1; k < rows_.size(); ++k)
      if (k + 1 == rows_.size() || cell(rows_[k], 0) != cell(rows_[k + 1], 0))
        values.parts.push_back(cell(rows_[k], 1));
    return dense_matrix(in_, {values.size(), 1}, values, layout::column_major);
  }

  const input_stream& in_;
  text_table table_;
  const request& wanted_;
  /// Those of the table, after any size line.
  rows_view rows_;
  std::optional<matrix_size> size_;
};

}  // namespace

any_matrix read_text(input_stream& in, const request& wanted) {
  return table_meaning(in, read_table(in), wanted).read();
}

}  // namespace clsolve::files
