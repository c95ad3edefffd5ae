// What a table of numbers stands for: dense rows, triplets, or the output of hypre or Abaqus.

#include "files/formats.hpp"
#include "files/table.hpp"

#include <algorithm>
#include <array>

namespace clsolve::files {
namespace {

using rows_view = std::span<const text_table::row>;

/// What a column of labels holds, if this is the name of one.
std::optional<row_labels::kind> labels_named(std::string_view name) {
  constexpr std::array numbering{"row", "i", "index", "idx", "equation", "eq"};
  constexpr std::array keying{"node", "dof", "bus", "id", "label", "unknown", "grid"};
  const auto is_it = [&](std::string_view word) {
    constexpr std::array endings{"", "id", "idx", "index", "no", "no.", "nr", "num", "number"};
    if (!name.starts_with(word)) return false;
    std::string_view ending = name.substr(word.size());
    if (ending.find_first_of(" _") == 0) ending.remove_prefix(1);
    return std::ranges::count(endings, ending) > 0;
  };
  if (std::ranges::any_of(numbering, is_it)) return row_labels::kind::numbers;
  return std::ranges::any_of(keying, is_it) ? std::optional(row_labels::kind::keys) : std::nullopt;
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
    if (!layout_ && table_.names.empty())
      if (auto parts = as_hypre_vector(in_, table_)) return {.value = std::move(*parts)};
    if (wanted_.role != role::matrix) return table_.has_triplets ? triplets() : vectors();
    require_clear_commas();
    if (starts_with_column_labels()) {
      rows_ = rows_.subspan(1);
      // Triplets would have integers beside decimals.
      if (!layout_ && rows_[0].width == std::ssize(rows_) &&
          are_integers(rows_, 0) == are_integers(rows_, rows_[0].width - 1))
        layout_ = text_layout::dense;
    }
    if (auto parts = as_hypre_matrix(in_, table_)) return {.value = std::move(*parts)};
    if (layout_.value_or(text_layout::abaqus) == text_layout::abaqus && table_.labels.empty())
      if (auto found = as_abaqus_matrix(in_, table_, layout_.has_value())) return *found;
    if (rows_.size() > 1 && rows_[0].width < std::min<int64_t>(rows_.back().width, 4) &&
        table_.has_only_counts(rows_[0]) && table_.labels.empty())
      take_size_line();
    require_equal_widths();
    return layout_found() == text_layout::dense ? dense_rows() : triplets();
  }

 private:
  double cell(const text_table::row& r, int64_t k) const { return table_.real(r, k); }
  int64_t count(const text_table::row& r, int64_t k) const { return table_.count(r, k); }

  bool are_integers(rows_view rows, int64_t k) const {
    return std::ranges::all_of(rows,
                               [&](auto& r) { return k < r.width && table_.is_integer(r, k); });
  }
  bool has_no_integers(rows_view rows, int64_t k) const {
    return std::ranges::none_of(rows,
                                [&](auto& r) { return k >= r.width || table_.is_integer(r, k); });
  }

  std::vector<double> distinct(rows_view rows, int64_t k) const {
    std::vector<double> all;
    for (const text_table::row& r : rows) all.push_back(cell(r, k));
    std::ranges::sort(all);
    all.erase(std::ranges::unique(all).begin(), all.end());
    return all;
  }

  /// Such lines could be triplets with real values, or the rows of a square matrix.
  void require_clear_commas() const {
    const int64_t width = std::ranges::max(rows_, {}, &text_table::row::width).width;
    const bool is_square = width == std::ssize(rows_) && !layout_;
    const bool has_triplets = width == 4 && layout_ != text_layout::dense && has_indices();
    if (table_.may_have_decimal_commas && std::ssize(table_.names) != width &&
        ((has_triplets && !is_square) || width == 2 * std::ssize(rows_)))
      fail_at(in_, 0,
              "some of its commas may be decimal ones; give --decimal comma or --decimal point");
  }

  bool counts_columns(const text_table::row& r) const {
    for (int64_t k = 0; k < r.width; ++k)
      if (!table_.is_integer(r, k) || cell(r, k) != static_cast<double>(k)) return false;
    return true;
  }

  /// Without its index, pandas writes only the columns' labels above the values. If those labels
  /// are integers, they show by counting from 0, or by being the only integers.
  bool starts_with_column_labels() const {
    const text_table::row& first = rows_[0];
    const rows_view rest = rows_.subspan(1);
    if (rest.empty() || !table_.names.empty() || rest[0].width != first.width ||
        layout_ == text_layout::dense || (std::ssize(rows_) == first.width && !layout_))
      return false;
    const bool leaves_a_square = std::ssize(rest) == first.width;
    if (counts_columns(first) && first.width > 1)
      return has_no_integers(rest, first.width - 1) ||
             (leaves_a_square && first.width > 2 && !layout_);
    for (int64_t k = 0; k < first.width; ++k)
      if (!table_.is_integer(first, k) || !has_no_integers(rest, k)) return false;
    return leaves_a_square;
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
    const std::vector<double> used = distinct(rows, 0);
    return used == distinct(rows, 1) && used.size() > 1 && used.size() < rows.size() &&
           used.front() <= 1 && used.back() - used.front() + 1 == static_cast<double>(used.size());
  }

  text_layout layout_found() const {
    if (layout_) return *layout_;
    const int64_t width = rows_[0].width;
    if (width < 3 || width > 4) return text_layout::dense;
    const bool is_square = std::ssize(rows_) == width;
    if (table_.has_triplets) return text_layout::triplets;
    if (is_square && !table_.labels.empty()) return text_layout::dense;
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
    item found{.labels = {std::move(table_.labels)}};
    std::pair<int64_t, int64_t> columns{0, width};
    const bool is_plain = !layout_ && found.labels.texts.empty() &&
                          (wanted_.role != role::matrix || width != std::ssize(rows_));
    if (is_plain) columns = without_labels(found.labels);
    numbers values;
    for (const text_table::row& r : rows_)
      for (int64_t k = columns.first; k < columns.second; ++k)
        values.append(table_.at(r, k), table_.cells.is_complex);
    found.value = dense_matrix(in_, {std::ssize(rows_), columns.second - columns.first}, values,
                               layout::row_major);
    found.is_whole_file = found.labels.texts.empty();
    return found;
  }

  /// The first column of values, and the end of them. Columns of integers beside them become the
  /// labels, if the header calls them that.
  std::pair<int64_t, int64_t> without_labels(row_labels& labels) const {
    const int64_t width = rows_[0].width;
    std::vector<std::string> names = table_.names;
    if (!names.empty() && names[0] == "*cload") names = {"node", "dof", "load"};
    const auto kind_of = [&](int64_t k) {
      return std::ssize(names) == width && are_integers(rows_, k) ? labels_named(names.begin()[k])
                                                                  : std::nullopt;
    };
    int64_t first = 0;
    while (first + 1 < width && kind_of(first)) ++first;
    const bool is_last = first == 0 && width == 2 && kind_of(1);
    if (first == 0 && !is_last) {
      require_no_labels();
      return {0, width};
    }
    labels.are = first > 1 ? row_labels::kind::keys : kind_of(is_last ? 1 : 0).value_or(labels.are);
    for (const text_table::row& r : rows_) {
      std::string& text =
          labels.texts.emplace_back(fmt::format("{:.0f}", cell(r, is_last ? 1 : 0)));
      for (int64_t k = 1; k < first; ++k) text += fmt::format(",{:.0f}", cell(r, k));
    }
    return {first, is_last ? 1 : width};
  }

  void require_no_labels() const {
    const bool is_matrix = wanted_.role == role::matrix;
    const int64_t width = rows_[0].width;
    const int64_t height = std::ssize(rows_);
    if (is_matrix && table_.names.empty() && height == width + 1 && counts_columns(rows_[0]))
      fail_at(in_, rows_[0].line,
              "this line may number the columns; remove it, or keep it with --layout dense");
    if (width < 2 || (is_matrix && width != height + 1) || !are_integers(rows_, 0)) return;
    const std::vector<double> used = distinct(rows_, 0);
    const bool is_numbering = used.front() >= 0 && used.front() <= 1 && height > 2 &&
                              used.back() - used.front() + 1 == static_cast<double>(height);
    const bool stands_out = !table_.names.empty() && height > 1 && has_no_integers(rows_, 1);
    if (std::ssize(used) == height && (is_numbering || stands_out))
      fail_at(in_, 0,
              "its first column may number the rows; remove it, call it row or node in a "
              "header, or {}",
              is_matrix ? "keep it with --layout dense" : "write its numbers with decimal points");
  }

  item vectors() {
    // Fortran and R wrap one vector over lines of three or more, of which the last is short.
    const int64_t width = rows_[0].width;
    if (width > 2 && rows_.back().width < width && table_.labels.empty() &&
        std::ranges::count(rows_, width, &text_table::row::width) == std::ssize(rows_) - 1)
      return {.value = dense_matrix(in_, {table_.cells.size(), 1}, table_.cells, layout::row_major),
              .is_whole_file = true};
    require_equal_widths();
    // pandas numbers the columns above them. A lone 0 shows that only beside decimals.
    if (std::ssize(rows_) == wanted_.rows + 1 && wanted_.rows > 0 && table_.names.empty() &&
        counts_columns(rows_[0]) && (width > 1 || has_no_integers(rows_.subspan(1), 0)))
      rows_ = rows_.subspan(1);
    if (table_.may_have_decimal_commas && width == 2)
      fail_at(in_, rows_[0].line,
              "each line may be two numbers, or one with a decimal comma or grouped digits; give "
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
  /// Those of the table, after any line with its size or its columns' labels.
  rows_view rows_;
  std::optional<matrix_size> size_;
};

}  // namespace

item read_text(input_stream& in, const request& wanted) {
  return table_meaning(in, read_table(in, wanted), wanted).read();
}

}  // namespace clsolve::files
