#include "files/table_head.hpp"

#include <algorithm>
#include <array>

namespace clsolve::files {
namespace {

using cell_list = std::span<const std::string_view>;

/// None unless the names are those of triplets. Other columns may be among them.
std::vector<std::size_t> triplet_places(const std::vector<std::string>& names) {
  // Dense columns have names such as col2, or letters in order as in a spreadsheet.
  constexpr std::array<std::string_view, 3> first_letters{"a", "b", "c"};
  if (!std::ranges::search(names, first_letters).empty()) return {};
  const auto place = [&](std::initializer_list<std::string_view> exact, std::string_view part) {
    const auto found = std::ranges::find_if(names, [&](const std::string& name) {
      return std::ranges::count(exact, name) > 0 ||
             (name.find(part) != absent && name.find_first_of("0123456789") == absent);
    });
    return static_cast<std::size_t>(found - names.begin());
  };
  const std::size_t row = place({"i", "r", "ia", "irn"}, "row");
  const std::size_t col = place({"j", "c", "ja", "jcn"}, "col");
  if (row == col || std::max(row, col) == names.size()) return {};
  if (names.size() == 3) return {row, col, 3 - row - col};
  std::vector<std::size_t> places{
      row, col, std::min(place({"v", "a", "data"}, "val"), place({"re", "val_re"}, "real"))};
  const std::size_t imaginary = place({"im", "val_im", "value_im", "im_part"}, "imag");
  if (imaginary < names.size()) places.push_back(imaginary);
  return places;
}

std::vector<std::string> in_lower_case(cell_list cells) {
  std::vector<std::string> names(cells.size());
  std::ranges::transform(cells, names.begin(), lower_case);
  return names;
}

bool is_number(std::string_view cell) {
  return number_in(cell) || has_decimal_or_grouping_comma(cell) || complex_in(cell);
}

bool is_word(std::string_view cell) { return !is_numeric(cell) && !is_missing_value(cell); }

bool ends_with_letter(std::string_view cell) {
  return !cell.empty() && std::isalpha(static_cast<unsigned char>(cell.back())) != 0;
}

/// Such as 1u, which starts as a number does.
bool is_numbered_name(std::string_view cell) {
  return ends_with_letter(cell) && !is_number(cell) && cell.find_first_of(" .,") == absent;
}

/// As pandas numbers columns that have no names.
bool counts_from_zero(cell_list cells) {
  std::size_t next = 0;
  return std::ranges::all_of(cells, [&](auto cell) { return cell == std::to_string(next++); });
}

class head_reader {
 public:
  head_reader(const input_stream& in, text_lines& lines) : in_(in), lines_(lines) {}

  table_head read() && {
    while (lines_.advance([&](std::string_view comment) { take_comment(comment); })) {
      const char separator = separator_of(lines_.text());
      const split_line line(lines_.text(), separator);
      if (line.cells.empty()) continue;
      const bool is_labelled = !fits_header(line) && labels_columns(line);
      if (!is_labelled && !is_mostly_words(line.cells, separator)) return with_first_row(line);
      take_header(line, is_labelled);
    }
    in_.fail(in_.line() == 0 ? "the file is empty" : "the file has no numbers");
  }

 private:
  /// NumPy writes its header as a comment, which matters if the row does not come first.
  void take_comment(std::string_view text) {
    const std::vector<std::string> names = in_lower_case(cells_of(text, separator_of(text)));
    const std::vector<std::size_t> places = triplet_places(names);
    if (places.size() == names.size() && !std::ranges::is_sorted(places)) head_.names = names;
  }

  /// A title such as "Table 1" has a number, but so has a first row with a damaged cell.
  static bool is_mostly_words(cell_list cells, char separator) {
    if (cells.size() > 1 && std::ranges::any_of(cells, is_numbered_name) &&
        std::ranges::all_of(cells, ends_with_letter))
      return true;
    return is_word(cells[0]) && 2 * std::ranges::count_if(cells, is_number) <
                                    std::ssize(cells) + (separator == ' ' ? 1 : 0);
  }

  /// Whether a header above the line has a name for each of its cells.
  bool fits_header(const split_line& line) const {
    return head_.names.size() > 1 &&
           margin_ + std::ssize(head_.names) == line.margin + std::ssize(line.cells);
  }

  /// Whether the line names the columns beside a column of row labels, even if it has numbers. The
  /// corner above those labels is empty, or is a word, or is left out.
  bool labels_columns(const split_line& line) {
    const cell_list cells = line.cells;
    const split_line next(lines_.peek(), separator_of(lines_.peek()));
    if (next.cells.size() < 2) return false;
    const auto heads = [&](cell_list names) {
      return std::ranges::count(names, next.cells[0]) == 1 || counts_from_zero(names);
    };
    if (next.cells.size() == cells.size())
      return is_word(cells[0]) && heads(cells.subspan(1)) &&
             (cells.size() > 2 || separator_of(lines_.text()) != ' ');
    if (next.cells.size() != cells.size() + 1) return false;
    // Up to three numbers would be a size line.
    return line.margin == next.margin + 1 ||
           ((cells.size() > 3 || !is_number(cells[0])) && heads(cells));
  }

  void take_header(const split_line& line, bool is_labelled) {
    // A line that names the columns may be followed by one with their units.
    if (is_labelled || head_.names.size() != line.cells.size() || line.cells.size() < 3) {
      head_.names = in_lower_case(line.cells);
      head_.has_labels = is_labelled;
      margin_ = line.margin;
    }
    // "Force, N" may head one column.
    head_.has_two_columns = line.cells.size() == 2 && lines_.text().find(", ") == absent;
  }

  /// It may show labels that the header did not: words, or numbers that R puts in quotes.
  table_head with_first_row(const split_line& row) {
    std::vector<std::string>& names = head_.names;
    const std::string_view text = trimmed(lines_.text());
    const bool is_short = !names.empty() && names.size() + 1 == row.cells.size();
    const bool is_quoted = text.starts_with('"') && !text.ends_with('"');
    const bool is_named =
        row.cells.size() > 1 && (is_short || names.size() == row.cells.size()) &&
        (is_word(row.cells[0]) || (is_numbered_name(row.cells[0]) && is_number(row.cells[1])));
    head_.has_labels = head_.has_labels || (is_short && (is_quoted || margin_ == row.margin + 1));
    head_.has_words_as_labels = is_named && !head_.has_labels;
    head_.has_labels = head_.has_labels || is_named;
    if (head_.has_labels && !is_short) names.erase(names.begin());
    head_.triplet_places = triplet_places(names);
    if (!head_.triplet_places.empty() && head_.triplet_places[2] == names.size())
      fail_at(in_, lines_.number(),
              "the header names a row and a column, but no value; call that column value");
    return std::move(head_);
  }

  const input_stream& in_;
  text_lines& lines_;
  table_head head_;
  /// The empty cells at the start of the header.
  int64_t margin_ = 0;
};

}  // namespace

table_head read_head(const input_stream& in, text_lines& lines) {
  return head_reader(in, lines).read();
}

}  // namespace clsolve::files
