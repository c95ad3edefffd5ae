#include "files/table.hpp"

#include "files/table_head.hpp"

#include <boost/algorithm/string/replace.hpp>

#include <algorithm>

namespace clsolve::files {
namespace {

using cell_texts = std::vector<std::string_view>;

/// Two neighbouring cells with what separates them.
std::string_view joined(std::string_view first, std::string_view second) {
  return {std::to_address(first.begin()), std::to_address(second.end())};
}

/// A number gets one spelling, so that 101 and 101.0 are the same label.
std::string label_in(std::string_view cell) {
  const std::optional<double> number = number_in(cell);
  return number ? fmt::format("{}", *number) : std::string(cell);
}

class table_reader {
 public:
  table_reader(input_stream& in, const request& wanted)
      : in_(in), wanted_(wanted), lines_(in), head_(read_head(in, lines_, wanted.labelled())) {
    table_.names = head_.names;
    table_.has_triplets = !head_.triplet_places.empty();
    table_.may_have_decimal_commas = !wanted.options.decimal && !table_.has_triplets;
    table_.commas_in_header = head_.commas;
    table_.has_two_columns = head_.has_two_columns;
    for (const std::string& name : head_.spellings) table_.column_labels.push_back(label_in(name));
  }

  text_table read() && {
    do take(lines_.text());
    while (lines_.advance());
    require_clear_commas();
    return std::move(table_);
  }

 private:
  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> cause, Args&&... args) const {
    fail_at(in_, lines_.number(), cause, std::forward<Args>(args)...);
  }

  void take(std::string_view text) {
    // A size line of one number does not show the separator.
    if (separator_ == ' ' && table_.cells.size() <= 1) separator_ = separator_of(text);
    auto [cells, margin] = split_line(text, separator_);
    if (cells.empty()) return;
    if (table_.rows.empty()) margin_ = margin;
    if (margin != margin_) refuse("a cell is empty; write 0 for a zero");
    if (head_.has_words_as_labels && number_in(cells[0]))
      refuse("the first row starts with a word, but this one starts with a number");
    if (head_.has_labels) {
      if (!table_.has_triplets) table_.labels.push_back(label_in(cells[0]));
      cells.erase(cells.begin());
      if (cells.empty()) refuse("a cell is empty; write 0 for a zero");
    }
    if (separator_ == ',' && wanted_.options.decimal == decimal_mark::comma)
      cells = with_decimals_joined(cells);
    if (table_.has_triplets) cells = triplet_in(cells);
    table_.may_have_decimal_commas = table_.may_have_decimal_commas && may_be_pairs(cells);
    add_row(cells);
  }

  void add_row(const cell_texts& cells) {
    table_.rows.push_back({lines_.number(), table_.cells.size(), std::ssize(cells)});
    for (const std::string_view cell : cells) {
      add_cell(cell);
      table_.integers.push_back(cell.find_first_not_of("+-0123456789") == absent);
    }
    in_.check_unpacked(8 * std::ssize(table_.cells.parts) + 24 * std::ssize(table_.rows) +
                       32 * std::ssize(table_.labels));
  }

  /// In a short line only the last cells need be a pair, since indices may come before them. One
  /// of three integers may be a triplet whose value has no decimals.
  bool may_be_pairs(const cell_texts& cells) const {
    const std::size_t count = cells.size();
    if (separator_ != ',' || count < 2 || (count > 4 && count % 2 == 1)) return false;
    const auto is_pair = [&](std::size_t k) {
      return has_decimal_or_grouping_comma(joined(cells[k], cells[k + 1]));
    };
    if (count == 3 && wanted_.role == role::matrix) return cells[2].find('.') == absent;
    for (std::size_t k = count > 4 ? 0 : count - 2; k < count; k += 2)
      if (!is_pair(k)) return false;
    return true;
  }

  /// Where commas separate both the cells and their decimals, only indices stand alone.
  cell_texts with_decimals_joined(const cell_texts& cells) const {
    const bool is_triplet =
        table_.has_triplets || (wanted_.role == role::matrix && cells.size() <= 4 &&
                                wanted_.options.layout != text_layout::dense);
    if (cells.size() <= (is_triplet ? 3 : table_.names.size())) return cells;
    const std::size_t alone = is_triplet ? 2 + cells.size() % 2 : cells.size() % 2;
    cell_texts whole(cells.begin(), cells.begin() + static_cast<std::ptrdiff_t>(alone));
    for (std::size_t k = alone; k < cells.size(); k += 2)
      whole.push_back(joined(cells[k], cells[k + 1]));
    return whole;
  }

  cell_texts triplet_in(const cell_texts& cells) const {
    const std::vector<std::size_t>& places = head_.triplet_places;
    if (cells.size() > head_.names.size() || std::ranges::max(places) >= cells.size())
      refuse("the line should have the header's {} cells, with a row, a column and a value{}",
             head_.names.size(),
             separator_ == ',' && cells.size() == head_.names.size() + 1
                 ? "; if that has a decimal comma, give --decimal comma"
                 : "");
    cell_texts triplet(places.size());
    std::ranges::transform(places, triplet.begin(), [&](std::size_t k) { return cells[k]; });
    return triplet;
  }

  void add_cell(std::string_view cell) {
    if (cell.empty()) refuse("a cell is empty; write 0 for a zero");
    if (point_line_ == 0 && cell.find('.') != absent) point_line_ = lines_.number();
    std::string respelled;
    std::string_view spelling = cell;
    if (cell.find(',') != absent && !cell.starts_with('(')) {
      if (comma_line_ == 0) std::tie(comma_line_, comma_cell_) = std::pair(lines_.number(), cell);
      has_decimal_comma_ = has_decimal_comma_ || !may_be_grouped(cell);
      respelled = boost::replace_all_copy(std::string(cell), ",", ".");
      spelling = respelled;
    }
    std::optional<double> real = number_in(spelling);
    // Fortran leaves out the letter before an exponent of three digits.
    if (const std::size_t sign = real ? absent : cell.find_last_of("+-");
        sign != absent && cell.find('.') < sign && sign + 4 == cell.size())
      real = number_in(std::string(cell).insert(sign, "e"));
    const std::optional<complex> value = real ? complex(*real) : complex_in(spelling);
    if (!value)
      refuse(
          "{} is not a number in the range of double precision; write numbers as 1234, "
          "-1.5e3 or 1+2i, with no digit grouping, spaces or units",
          excerpt(cell));
    table_.cells.append(*value, !real);
  }

  void require_clear_commas() const {
    if (comma_line_ == 0) return;
    if (point_line_ > 0)
      fail_at(in_, std::max(comma_line_, point_line_),
              "the numbers have both commas and points; write them without digit grouping");
    if (wanted_.options.decimal == decimal_mark::point)
      fail_at(in_, comma_line_, "{} has a comma; write the numbers without digit grouping",
              excerpt(comma_cell_));
    if (!has_decimal_comma_ && !wanted_.options.decimal)
      fail_at(in_, comma_line_,
              "the comma in {} may be a decimal one or group digits; give --decimal comma, or "
              "write the numbers with no grouping",
              excerpt(comma_cell_));
  }

  input_stream& in_;
  const request& wanted_;
  text_lines lines_;
  table_head head_;
  text_table table_;
  char separator_ = ' ';
  /// The empty cells at the start of each row.
  int64_t margin_ = 0;
  /// The first lines with a point and with a comma in a number, or 0.
  int64_t point_line_ = 0;
  int64_t comma_line_ = 0;
  std::string comma_cell_;
  bool has_decimal_comma_ = false;
};

}  // namespace

std::vector<double> text_table::distinct(std::span<const row> some, int64_t k) const {
  std::vector<double> all;
  for (const row& r : some) all.push_back(real(r, k));
  std::ranges::sort(all);
  all.erase(std::ranges::unique(all).begin(), all.end());
  return all;
}

text_table read_table(input_stream& in, const request& wanted) {
  return table_reader(in, wanted).read();
}

}  // namespace clsolve::files
