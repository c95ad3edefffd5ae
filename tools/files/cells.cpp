// Splits text into cells, and reads the cells as numbers.

#include "files/cells.hpp"

#include <boost/algorithm/string/replace.hpp>

#include <algorithm>
#include <array>

namespace clsolve::files {
namespace {

constexpr std::size_t absent = std::string_view::npos;
constexpr std::string_view digits = "0123456789";

/// The first of the characters that is not in quotes.
std::size_t find_unquoted(std::string_view text, std::string_view characters) {
  bool quoted = false;
  for (std::size_t k = 0; k < text.size(); ++k) {
    if (text[k] == '"') quoted = !quoted;
    if (!quoted && characters.find(text[k]) != absent) return k;
  }
  return absent;
}

/// A space stands for any run of spaces and tabs. Between those, a comma in a word is a decimal
/// one.
char separator_of(std::string_view line) {
  if (const std::size_t place = find_unquoted(line, ";|"); place != absent) return line[place];
  if (find_unquoted(line, ",") == absent) return ' ';
  const std::vector<std::string_view> words = words_of(line);
  const auto is_one_number = [](std::string_view word) {
    return !word.starts_with(',') && !word.ends_with(',') && std::ranges::count(word, ',') < 2 &&
           word.find_first_of(digits) != absent;
  };
  return words.size() > 1 && std::ranges::all_of(words, is_one_number) ? ' ' : ',';
}

/// Without quotes, and without the empty cells at the end.
std::vector<std::string_view> cells_of(std::string_view line, char separator) {
  std::vector<std::string_view> cells;
  for (bool more = true; more;) {
    if (separator == ' ') line = trimmed(line);
    const std::size_t end =
        find_unquoted(line, separator == ' ' ? " \t" : std::string_view(&separator, 1));
    std::string_view cell = trimmed(line.substr(0, end));
    if (cell.size() > 1 && cell.starts_with('"') && cell.ends_with('"'))
      cell = trimmed(cell.substr(1, cell.size() - 2));
    cells.push_back(cell);
    more = end != absent;
    line.remove_prefix(more ? end + 1 : 0);
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

/// As NumPy and MATLAB write them: (1.5+2j) or 1.5-2i.
std::optional<complex> complex_in(std::string_view cell) {
  if (cell.starts_with('(') && cell.ends_with(')')) cell = cell.substr(1, cell.size() - 2);
  if (!cell.ends_with('i') && !cell.ends_with('j')) return std::nullopt;
  cell.remove_suffix(1);
  if (const auto alone = number_in(cell)) return complex(0, *alone);
  std::size_t sign = cell.size();
  for (int tries = 0; tries < 2 && sign > 0 && sign != absent; ++tries) {
    sign = cell.find_last_of("+-", sign - 1);
    const auto real = number_in(cell.substr(0, sign));
    const auto imaginary = number_in(cell.substr(std::min(sign, cell.size())));
    if (real && imaginary) return complex(*real, *imaginary);
  }
  return std::nullopt;
}

bool is_numeric(std::string_view cell) {
  const std::size_t first = cell.find_first_not_of("+-.,(");
  return number_in(cell) || (first != absent && digits.find(cell[first]) != absent);
}

/// Such as 1,234, where the comma may also group digits.
bool may_be_grouped(std::string_view cell) {
  cell.remove_prefix(std::min(cell.find_first_not_of("+-"), cell.size()));
  const std::size_t comma = cell.find(',');
  return comma >= 1 && comma <= 3 && cell.size() == comma + 4 && cell[0] != '0' &&
         cell.find_first_not_of("0123456789,") == absent;
}

/// None unless the names are those of triplets. Other columns may be among them.
std::vector<std::size_t> triplet_places(const std::vector<std::string>& names) {
  const auto place = [&](std::initializer_list<std::string_view> known) {
    return static_cast<std::size_t>(std::ranges::find_first_of(names, known) - names.begin());
  };
  const std::size_t row = place({"i", "row", "rows", "row_index"});
  const std::size_t col = place({"j", "col", "cols", "column", "columns", "col_index"});
  if (std::max(row, col) == names.size()) return {};
  if (names.size() == 3) return {row, col, 3 - row - col};
  std::vector<std::size_t> places{row, col, place({"v", "val", "value", "data", "re", "real"})};
  if (const std::size_t imaginary = place({"im", "imag", "imaginary"}); imaginary < names.size())
    places.push_back(imaginary);
  return places;
}

/// What a spreadsheet puts in a cell that has no value.
bool is_spreadsheet_error(std::string_view text) {
  constexpr std::array errors{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"};
  return std::ranges::any_of(errors, [&](const char* one) { return text.starts_with(one); });
}

class table_reader {
 public:
  explicit table_reader(input_stream& in)
      : in_(in), is_petsc_(in.start().starts_with("Vec Object")) {}

  text_table read() && {
    while (const auto line = in_.next_line()) take(cleaned(*line));
    if (table_.rows.empty())
      in_.fail(in_.line() == 0 ? "the file is empty" : "the file has no numbers");
    if (comma_line_ > 0 && point_line_ > 0)
      fail_at(in_, std::max(comma_line_, point_line_),
              "the numbers have both commas and points; write them without digit grouping");
    if (comma_line_ > 0 && !has_decimal_comma_)
      fail_at(
          in_, comma_line_,
          "the comma in {} may be a decimal one or group digits; write the numbers with decimal "
          "points and no grouping",
          excerpt(comma_cell_));
    return std::move(table_);
  }

 private:
  /// Without a comment, and with a word processor's spaces and minus signs in ASCII.
  std::string_view cleaned(std::string_view line) {
    if (std::ranges::any_of(line, [](char c) { return (c & 0x80) != 0; })) {
      line_ = line;
      boost::replace_all(line_, "\xC2\xA0", " ");
      boost::replace_all(line_, "\xE2\x88\x92", "-");
      line = line_;
    }
    line = trimmed(line);
    if (line.starts_with("//") || (is_petsc_ && line.starts_with("Process ["))) return {};
    // After numbers, a comment's mark stands alone, since 5% is a cell.
    for (std::size_t k = line.find_first_of("#%!"); k != absent;
         k = line.find_first_of("#%!", k + 1))
      if (k == 0 ? !is_spreadsheet_error(line)
                 : line.substr(k - 1, 3) == fmt::format(" {} ", line[k]))
        return line.substr(0, k);
    return line;
  }

  void take(std::string_view line) {
    if (line.find_first_not_of(",;\"\t ") == absent) return;
    std::string joined;
    if (is_petsc_ && is_numeric(line)) {
      // PETSc has spaces inside a complex number.
      joined = line;
      std::erase(joined, ' ');
      line = joined;
    }
    // A size line of one number does not show the separator.
    if (separator_ == ' ' && table_.cells.size() <= 1) separator_ = separator_of(line);
    std::vector<std::string_view> cells = cells_of(line, separator_);
    const auto margin = std::ranges::find_if(cells, std::ranges::size) - cells.begin();
    cells.erase(cells.begin(), cells.begin() + margin);
    if (cells.empty() || (table_.rows.empty() && take_as_header(cells, margin))) return;
    if (table_.rows.empty()) {
      margin_ = margin;
      has_labels_ = header_margin_ == margin + 1 && header_.size() + 1 == cells.size();
      places_ = triplet_places(header_);
      table_.has_triplets = !places_.empty();
      table_.may_have_decimal_commas = header_.size() != 2;
    }
    if (margin != margin_) fail(in_, "a cell is empty; write 0 for a zero");
    if (has_labels_) cells.erase(cells.begin());
    if (table_.has_triplets) cells = triplet_in(cells);
    table_.may_have_decimal_commas = table_.may_have_decimal_commas && is_decimal_comma(line);
    table_.rows.push_back({in_.line(), std::ssize(table_.cells), std::ssize(cells)});
    for (const std::string_view cell : cells) table_.cells.push_back(value_of(cell));
  }

  std::vector<std::string_view> triplet_in(const std::vector<std::string_view>& cells) const {
    if (cells.size() > header_.size() || std::ranges::max(places_) >= cells.size())
      fail(in_, "the line should have the header's {} cells, with a row, a column and a value",
           header_.size());
    std::vector<std::string_view> triplet(places_.size());
    std::ranges::transform(places_, triplet.begin(), [&](std::size_t k) { return cells[k]; });
    return triplet;
  }

  static bool is_decimal_comma(std::string_view line) {
    const std::size_t comma = line.find(',');
    return comma != absent && line.find('.') == absent &&
           number_in(fmt::format("{}.{}", line.substr(0, comma), line.substr(comma + 1)));
  }

  /// A header is mostly words, or else has pandas's empty corner and its numbers of columns.
  bool take_as_header(const std::vector<std::string_view>& cells, std::ptrdiff_t margin) {
    bool counts_columns = margin == 1 && header_.empty();
    for (std::size_t k = 0; counts_columns && k < cells.size(); ++k)
      counts_columns = cells[k] == std::to_string(k);
    // A title such as "Table 1" has a number, but so has a first row with a damaged cell.
    const auto count =
        std::ranges::count_if(cells, [](auto cell) { return number_in(cell).has_value(); });
    const bool words = !is_numeric(cells[0]) && !is_spreadsheet_error(cells[0]) &&
                       2 * count < std::ssize(cells) + (separator_ == ' ' ? 1 : 0);
    if (!words && !counts_columns) return false;
    // A line that names the columns may be followed by one with their units.
    if (header_.size() != cells.size() || cells.size() < 3) {
      header_.resize(cells.size());
      std::ranges::transform(cells, header_.begin(), lower_case);
      header_margin_ = margin;
    }
    separator_ = ' ';
    return true;
  }

  complex value_of(std::string_view cell) {
    if (cell.empty()) fail(in_, "a cell is empty; write 0 for a zero");
    if (point_line_ == 0 && cell.find('.') != absent) point_line_ = in_.line();
    std::string respelled;
    std::string_view spelling = cell;
    if (cell.find(',') != absent) {
      if (comma_line_ == 0) std::tie(comma_line_, comma_cell_) = std::pair(in_.line(), cell);
      has_decimal_comma_ = has_decimal_comma_ || !may_be_grouped(cell);
      respelled = boost::replace_all_copy(std::string(cell), ",", ".");
      spelling = respelled;
    }
    if (const std::optional<double> real = number_in(spelling)) return *real;
    const std::optional<complex> value = complex_in(spelling);
    if (!value)
      fail(in_,
           "{} is not a number in the range of double precision; write numbers as 1234 or "
           "-1.5e3, with no digit grouping or units",
           excerpt(cell));
    table_.is_complex = true;
    return *value;
  }

  input_stream& in_;
  bool is_petsc_;
  text_table table_;
  std::string line_;
  /// The last line of words before the numbers, in lower case.
  std::vector<std::string> header_;
  /// The places of the row, the column, the value and any imaginary part, if the header has them.
  std::vector<std::size_t> places_;
  char separator_ = ' ';
  /// The empty cells at the start of each row, and of the header.
  std::ptrdiff_t margin_ = 0;
  std::ptrdiff_t header_margin_ = 0;
  bool has_labels_ = false;
  /// The first lines with a point and with a comma in a number, or 0.
  int64_t point_line_ = 0;
  int64_t comma_line_ = 0;
  std::string comma_cell_;
  bool has_decimal_comma_ = false;
};

}  // namespace

text_table read_table(input_stream& in) { return table_reader(in).read(); }

}  // namespace clsolve::files
