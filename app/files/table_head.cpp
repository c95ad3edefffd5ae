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

/// It may start as a number does, but is not a damaged one.
bool is_name(std::string_view cell) {
  return !cell.empty() && !is_number(cell) && !is_missing_value(cell) &&
         cell.find_first_of(" .,") == absent;
}

/// As pandas numbers columns that have no names.
bool counts_from_zero(cell_list cells) {
  std::size_t next = 0;
  return std::ranges::all_of(cells, [&](auto cell) { return cell == std::to_string(next++); });
}

class head_reader {
 public:
  head_reader(const input_stream& in, text_lines& lines, std::optional<labelling> given)
      : in_(in), lines_(lines), given_(given) {}

  table_head read() && {
    while (lines_.advance([&](std::string_view comment) { take_comment(comment); })) {
      const split_line line(lines_.text(), separator_of(lines_.text()));
      if (line.cells.empty()) continue;
      const bool is_labelled = !given_ && !fits_header(line) && labels_columns(line);
      if (!is_labelled && !is_header(line)) return with_first_row(line);
      take_header(line, is_labelled);
    }
    in_.fail(in_.line() == 0 ? "the file is empty" : "the file has no numbers");
  }

 private:
  bool rows_are_labelled() const { return given_ == labelling::rows || given_ == labelling::both; }

  /// NumPy writes its header as a comment, which matters if the row does not come first, or if it
  /// labels a vector's rows.
  void take_comment(std::string_view text) {
    const std::vector<std::string> names = in_lower_case(cells_of(text, separator_of(text)));
    const std::vector<std::size_t> places = triplet_places(names);
    if ((places.size() == names.size() && !std::ranges::is_sorted(places)) ||
        (places.empty() && names.size() > 1 && labels_named(names[0])))
      head_.names = names;
  }

  bool is_header(const split_line& line) {
    const cell_list cells = line.cells;
    if (given_ == labelling::columns || given_ == labelling::both) {
      const std::size_t named = head_.names.size() + (rows_are_labelled() ? 1 : 0);
      if (head_.names.empty() || named < cells.size()) return true;
    }
    if (rows_are_labelled() && cells.size() > 1 && std::ranges::all_of(cells.subspan(1), is_number))
      return false;
    return is_mostly_words(cells, separator_of(lines_.text())) || has_several_names(cells);
  }

  /// Such as `gnd,1,2,out` or dates, above a line of numbers.
  bool has_several_names(cell_list cells) {
    if (!head_.names.empty() && head_.names.size() == cells.size()) return false;
    const split_line next(lines_.peek(), separator_of(lines_.peek()));
    return std::ranges::count_if(cells, is_name) > 1 && next.cells.size() == cells.size() &&
           std::ranges::all_of(next.cells, is_number);
  }

  /// A title such as "Table 1" has a number, but so has a first row with a damaged cell.
  static bool is_mostly_words(cell_list cells, char separator) {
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
           ((cells.size() > 3 || !is_number(cells[0]) || (cells.size() == 1 && cells[0] == "0")) &&
            heads(cells));
  }

  void take_header(const split_line& line, bool is_labelled) {
    // A line that names the columns may be followed by one with their units.
    if (is_labelled || head_.names.size() != line.cells.size() || line.cells.size() < 3) {
      head_.names = in_lower_case(line.cells);
      head_.spellings.assign(line.cells.begin(), line.cells.end());
      head_.commas = separator_of(lines_.text()) == ',' ? std::ssize(line.cells) - 1 : 0;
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
        (is_word(row.cells[0]) || (is_name(row.cells[0]) && is_number(row.cells[1])));
    const bool is_certain =
        given_ ? rows_are_labelled()
               : head_.has_labels || (is_short && (is_quoted || margin_ == row.margin + 1));
    head_.has_words_as_labels = is_named && !is_certain && !given_;
    head_.has_labels = is_certain || head_.has_words_as_labels;
    if (head_.has_labels && names.size() == row.cells.size()) names.erase(names.begin());
    // A dense matrix's columns may be called i and j, if its rows are too.
    if (!head_.has_labels || std::ranges::count(names, lower_case(row.cells[0])) == 0)
      head_.triplet_places = triplet_places(names);
    if (!head_.triplet_places.empty() && head_.triplet_places[2] == names.size())
      fail_at(in_, lines_.number(),
              "the header names a row and a column, but no value; call that column value");
    return std::move(head_);
  }

  const input_stream& in_;
  text_lines& lines_;
  std::optional<labelling> given_;
  table_head head_;
  /// The empty cells at the start of the header.
  int64_t margin_ = 0;
};

}  // namespace

std::optional<row_labels::kind> labels_named(std::string_view name) {
  constexpr std::array numbering{"row", "i", "index", "idx", "equation", "eq"};
  constexpr std::array keying{"node",    "dof",  "bus",       "id",       "label",
                              "unknown", "grid", "direction", "component"};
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

table_head read_head(const input_stream& in, text_lines& lines, std::optional<labelling> given) {
  return head_reader(in, lines, given).read();
}

}  // namespace clsolve::files
