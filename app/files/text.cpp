// What a table of numbers stands for: dense rows, triplets, or the output of hypre or Abaqus.

#include "files/formats.hpp"
#include "files/table_labels.hpp"

#include <algorithm>

namespace clsolve::files {
namespace {

using rows_view = std::span<const text_table::row>;

bool are_complex_parts(const std::vector<std::string>& names) {
  return (names[0] == "re" || names[0].starts_with("real")) &&
         (names[1] == "im" || names[1].starts_with("imag"));
}

class table_meaning {
 public:
  table_meaning(const input_stream& in, text_table table, const request& wanted)
      : in_(in),
        table_(std::move(table)),
        wanted_(wanted),
        layout_(wanted.role == role::matrix ? wanted.options.layout : std::nullopt),
        rows_(table_.rows) {}

  item read() {
    const bool is_matrix = wanted_.role == role::matrix;
    if (!layout_ && table_.names.empty() && !wanted_.labelled())
      if (auto parts = as_hypre_vector(in_, table_)) return {.value = std::move(*parts)};
    if (is_matrix) require_clear_commas();
    if (take_column_labels(in_, table_, wanted_)) rows_ = table_.rows;
    if (!is_matrix) return table_.has_triplets ? triplets() : vectors();
    if (auto parts = as_hypre_matrix(in_, table_)) return {.value = std::move(*parts)};
    if (layout_.value_or(text_layout::abaqus) == text_layout::abaqus && table_.labels.empty())
      if (auto found = as_abaqus_matrix(in_, table_, wanted_.options)) return *found;
    if (rows_.size() > 1 && rows_[0].width < std::min<int64_t>(rows_.back().width, 4) &&
        table_.has_only_counts(rows_[0]) && table_.labels.empty())
      take_size_line();
    require_equal_widths();
    return layout_found() == text_layout::dense ? dense_rows() : triplets();
  }

 private:
  double cell(const text_table::row& r, int64_t k) const { return table_.real(r, k); }
  int64_t count(const text_table::row& r, int64_t k) const { return table_.count(r, k); }

  /// Such lines could be triplets with real values, or the rows of a square matrix.
  void require_clear_commas() const {
    const int64_t width = std::ranges::max(rows_, {}, &text_table::row::width).width;
    const bool is_square = width == std::ssize(rows_) && !layout_;
    const bool has_triplets = width == 4 && layout_ != text_layout::dense && has_indices();
    if (table_.may_have_decimal_commas && table_.commas_in_header + 1 != width &&
        ((has_triplets && !is_square) || width == 2 * std::ssize(rows_)))
      fail_at(in_, 0,
              "some of its commas may be decimal ones; give --decimal comma or --decimal point");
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
    if (size_ || first.width != 3 || rows_.size() < 2 || !table_.has_only_counts(first) ||
        cell(first, 2) == 0)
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
      return r.width > 1 && is_count(cell(r, 0)) && is_count(cell(r, 1));
    });
  }

  /// Whether the same indices, with no gap, come as rows and as columns, and some more than once.
  bool fills_a_square(rows_view rows) const {
    const std::vector<double> used = table_.distinct(rows, 0);
    return used == table_.distinct(rows, 1) && used.size() > 1 && used.size() < rows.size() &&
           used.front() <= 1 && used.back() - used.front() + 1 == static_cast<double>(used.size());
  }

  text_layout layout_found() const {
    if (layout_) return *layout_;
    const int64_t width = rows_[0].width;
    if (width < 3 || width > 4) return text_layout::dense;
    const bool is_square = std::ssize(rows_) == width;
    if (table_.has_triplets) return text_layout::triplets;
    // Under numbered columns, triplets would have integers beside decimals.
    const bool is_numbered = std::ssize(table_.names) == width && number_in(table_.names[0]) &&
                             table_.are_integers(rows_, 0) == table_.are_integers(rows_, width - 1);
    if (is_square && (is_numbered || !table_.labels.empty())) return text_layout::dense;
    if (wanted_.options.base && has_indices()) return text_layout::triplets;
    if (!has_indices()) return text_layout::dense;
    if (size_ && size_->rows == std::ssize(rows_) && size_->cols == width)
      return text_layout::dense;
    if (size_ || (!is_square && fills_a_square(rows_.subspan(starts_with_size_line() ? 1 : 0))))
      return text_layout::triplets;
    fail_at(in_, 0,
            "its {} columns may be triplets (row, column, value) or a dense {} by {} matrix; give "
            "--layout triplets or --layout dense",
            width, rows_.size(), width);
  }

  item dense_rows() {
    const int64_t width = rows_[0].width;
    if (size_ && (size_->rows != std::ssize(rows_) || size_->cols != width))
      fail_at(in_, rows_[0].line, "the line has {} numbers, but the first has {}", width,
              table_.rows[0].width);
    item found{.labels = take_row_labels(in_, table_, wanted_)};
    const bool has_parts = wanted_.role != role::matrix && rows_[0].width == 2 &&
                           table_.names.size() == 2 && are_complex_parts(table_.names);
    numbers values;
    for (const text_table::row& r : rows_) {
      if (has_parts) values.append({cell(r, 0), cell(r, 1)}, true);
      for (int64_t k = 0; k < r.width && !has_parts; ++k)
        values.append(table_.at(r, k), table_.cells.is_complex);
    }
    found.value = dense_matrix(in_, {std::ssize(rows_), has_parts ? 1 : rows_[0].width}, values,
                               layout::row_major);
    found.is_whole_file = found.labels.texts.empty();
    return found;
  }

  item vectors() {
    // Fortran and R wrap one vector over lines of three or more, of which the last is short.
    const int64_t width = rows_[0].width;
    if (width > 2 && rows_.back().width < width && table_.labels.empty() &&
        std::ranges::count(rows_, width, &text_table::row::width) == std::ssize(rows_) - 1)
      return {.value = dense_matrix(in_, {table_.cells.size(), 1}, table_.cells, layout::row_major),
              .is_whole_file = true};
    require_equal_widths();
    const bool outgrows_header = width == 3 && table_.commas_in_header == 1;
    if (table_.may_have_decimal_commas &&
        (outgrows_header || (width == 2 && !table_.has_two_columns)))
      fail_at(
          in_, rows_[0].line,
          "each line may end with two numbers, or one with a decimal comma or grouped digits; give "
          "--decimal point or --decimal comma, or write the numbers with no grouping");
    return dense_rows();
  }

  item triplets() {
    if (rows_[0].width < 3 || rows_[0].width > 4)
      fail_at(in_, rows_[0].line,
              "a triplet has 3 numbers, or 4 if it is complex, but the line has {}",
              rows_[0].width);
    if (starts_with_size_line()) take_size_line();
    const int64_t base = wanted_.options.base == index_base::zero ? 0 : 1;
    matrix_size size{size_ ? 0 : wanted_.rows, 0};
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
    const bool has_four = rows_[0].width == 4;
    sparse_builder a(in_, size_.value_or(size), std::ssize(rows_),
                     table_.cells.is_complex || has_four, base);
    for (const text_table::row& r : rows_)
      a.add(cell(r, 0), cell(r, 1), has_four ? complex(cell(r, 2), cell(r, 3)) : table_.at(r, 2));
    return {.value = a.finish(), .may_be_one_triangle = !size_ || size_->rows == size_->cols};
  }

  const input_stream& in_;
  text_table table_;
  const request& wanted_;
  std::optional<text_layout> layout_;
  /// Those of the table, after any size line.
  rows_view rows_;
  std::optional<matrix_size> size_;
};

}  // namespace

item read_text(input_stream& in, const request& wanted) {
  return table_meaning(in, read_table(in, wanted), wanted).read();
}

}  // namespace clsolve::files
