#include "files/table_labels.hpp"

#include "files/table_head.hpp"

#include <cmath>
#include <set>

namespace clsolve::files {
namespace {

using rows_view = std::span<const text_table::row>;

const char* labels_option(const request& wanted) {
  return wanted.role == role::matrix ? "--labels" : "--rhs-labels";
}

bool counts_from(const text_table& table, const text_table::row& r, double first) {
  for (int64_t k = 0; k < r.width; ++k)
    if (!table.is_integer(r, k) || table.real(r, k) != first + static_cast<double>(k)) return false;
  return true;
}

bool has_no_integers(const text_table& table, rows_view rows, int64_t k) {
  return std::ranges::none_of(rows,
                              [&](auto& r) { return k >= r.width || table.is_integer(r, k); });
}

bool is_whole(double value) { return is_count(std::abs(value)); }

/// Whether a cell is written as 4.0 is, which shows that its writer gives every value a point.
bool has_idle_point(const text_table& table, rows_view rows) {
  for (const text_table::row& r : rows)
    for (int64_t k = 0; k < r.width; ++k)
      if (is_whole(table.real(r, k)) && !table.is_integer(r, k)) return true;
  return false;
}

/// Without its index, pandas writes only the columns' labels above the values. Integers among them
/// show by counting, or by being the only integers.
bool starts_with_labels(const input_stream& in, const text_table& table, const request& wanted) {
  const text_table::row& first = table.rows[0];
  const rows_view rest = rows_view(table.rows).subspan(1);
  const std::optional<text_layout> layout = wanted.options.layout;
  const bool counts = counts_from(table, first, 0);
  const bool has_decimals = has_no_integers(table, rest, first.width - 1);
  if (wanted.role != role::matrix)
    return counts && std::ssize(rest) == wanted.rows && (first.width > 1 || has_decimals);
  if (layout == text_layout::dense || first.width < 2 ||
      (std::ssize(table.rows) == first.width && !layout))
    return false;
  if (std::ssize(rest) == first.width && !layout) {
    bool stands_out = true;
    for (int64_t k = 0; k < first.width; ++k)
      stands_out = stands_out && table.is_integer(first, k) && has_no_integers(table, rest, k);
    if (stands_out || (first.width > 2 && (counts || counts_from(table, first, 1)))) return true;
  }
  if (!counts) return false;
  if (has_decimals && (has_idle_point(table, rest) || table.are_integers(rest, 0))) return true;
  if (!has_decimals && first.width != 3 && std::ssize(rest) != first.width) return false;
  fail_at(in, first.line,
          "this line may number the columns; give --labels columns or --labels none");
}

/// The row's first cells, as a label.
std::string label_of(const text_table& table, const text_table::row& r, int64_t from,
                     int64_t count) {
  std::string text;
  for (int64_t k = from; k < from + count; ++k)
    text += fmt::format("{}{}", k > from ? "," : "", table.real(r, k));
  return text;
}

class label_finder {
 public:
  label_finder(const input_stream& in, text_table& table, const request& wanted)
      : in_(in), table_(table), wanted_(wanted), rows_(table.rows) {
    if (!names_.empty() && names_[0] == "*cload") names_ = {"node", "dof", "load"};
  }

  /// Nothing if there are none.
  std::optional<row_labels> take() {
    int64_t count = 0;
    while (count + 1 < width_ && named_kind(count)) ++count;
    if (count > 0) return taken(0, count, count > 1 ? std::nullopt : named_kind(0));
    if (width_ == 2 && named_kind(1)) return taken(1, 1, named_kind(1));
    if (!table_.labels.empty()) return std::nullopt;
    for (count = 1; count < std::min<int64_t>(width_, 3); ++count)
      if (are_of_the_matrix(count)) return taken(0, count, std::nullopt);
    if (may_label_rows())
      fail_at(in_, 0, "its first column may number the rows; give {0} rows or {0} none",
              labels_option(wanted_));
    return std::nullopt;
  }

 private:
  std::optional<row_labels::kind> named_kind(int64_t k) const {
    const bool holds_labels =
        std::ssize(names_) == width_ &&
        std::ranges::all_of(rows_, [&](auto& r) { return is_whole(table_.real(r, k)); });
    return holds_labels ? labels_named(names_.begin()[k]) : std::nullopt;
  }

  /// Whether so many columns of integers spell distinct labels of the matrix's rows.
  bool are_of_the_matrix(int64_t count) const {
    std::set<std::string_view> unused(wanted_.labels.begin(), wanted_.labels.end());
    return table_.are_integers(rows_, 0) && std::ranges::all_of(rows_, [&](auto& r) {
             return unused.erase(label_of(table_, r, 0, count)) == 1;
           });
  }

  bool may_label_rows() const {
    const int64_t height = std::ssize(rows_);
    if (width_ < 2 || (wanted_.role == role::matrix && width_ != height + 1) ||
        height < (names_.empty() ? 3 : 2) || !table_.are_integers(rows_, 0))
      return false;
    const std::vector<double> used = table_.distinct(rows_, 0);
    const bool is_numbering = height > 2 && used.front() <= 1 &&
                              used.back() - used.front() + 1 == static_cast<double>(height);
    return std::ssize(used) == height && used.front() >= 0 &&
           (is_numbering || has_no_integers(table_, rows_, 1));
  }

  row_labels taken(int64_t from, int64_t count, std::optional<row_labels::kind> kind) {
    row_labels labels{.are = kind.value_or(row_labels::kind::keys)};
    for (text_table::row& r : table_.rows) {
      labels.texts.push_back(label_of(table_, r, from, count));
      r = {r.line, r.first + (from == 0 ? count : 0), r.width - count};
    }
    if (std::ssize(table_.names) == width_)
      table_.names.erase(table_.names.begin() + from, table_.names.begin() + from + count);
    return labels;
  }

  const input_stream& in_;
  text_table& table_;
  const request& wanted_;
  rows_view rows_;
  int64_t width_ = rows_[0].width;
  std::vector<std::string> names_ = table_.names;
};

}  // namespace

bool take_column_labels(const input_stream& in, text_table& table, const request& wanted) {
  const text_table::row first = table.rows[0];
  if (wanted.labelled() || table.rows.size() < 2 || std::ssize(table.names) == first.width ||
      table.rows[1].width != first.width || !starts_with_labels(in, table, wanted))
    return false;
  table.names.clear();
  for (int64_t k = 0; k < first.width; ++k) table.names.push_back(label_of(table, first, k, 1));
  table.column_labels = table.names;
  table.rows.erase(table.rows.begin());
  return true;
}

row_labels take_row_labels(const input_stream& in, text_table& table, const request& wanted) {
  const bool is_matrix = wanted.role == role::matrix;
  const bool is_square = is_matrix && table.rows[0].width == std::ssize(table.rows);
  if (!wanted.labelled() && !is_square && !(is_matrix && wanted.options.layout))
    if (std::optional<row_labels> found = label_finder(in, table, wanted).take()) return *found;
  // The rows of a square matrix are in the order of its columns, unless they say otherwise.
  const bool has_only_header = is_square && table.column_labels.size() == table.rows.size();
  return {std::move(table.labels.empty() && has_only_header ? table.column_labels : table.labels)};
}

}  // namespace clsolve::files
