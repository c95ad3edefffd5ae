#include "files/table.hpp"

#include "files/cells.hpp"

#include <boost/algorithm/string/replace.hpp>

#include <algorithm>
#include <array>

namespace clsolve::files {
namespace {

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

/// What a spreadsheet or R puts in a cell that has no value.
bool is_missing_value(std::string_view text) {
  constexpr std::array errors{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"};
  return text == "NA" ||
         std::ranges::any_of(errors, [&](const char* one) { return text.starts_with(one); });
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
    const std::string_view text = trimmed(line);
    if (text.starts_with("//") || (is_petsc_ && text.starts_with("Process ["))) return {};
    if (text.find_first_of("#%!") == 0 && !is_missing_value(text)) {
      if (table_.rows.empty()) take_comment(text.substr(1));
      return {};
    }
    // After numbers, a comment's mark stands alone, since 5% is a cell.
    return line.substr(0, std::min({line.find(" # "), line.find(" % "), line.find(" ! ")}));
  }

  /// NumPy writes its header as a comment, which matters if the row does not come first.
  void take_comment(std::string_view text) {
    std::vector<std::string> names;
    for (const std::string_view cell : cells_of(text, separator_of(text)))
      names.push_back(lower_case(cell));
    const std::vector<std::size_t> places = triplet_places(names);
    if (places.size() == names.size() && !std::ranges::is_sorted(places)) header_ = names;
  }

  void take(std::string_view line) {
    if (line.find_first_not_of(",;\"\t ") == absent) return;
    std::string joined;
    if (is_petsc_ && is_numeric(trimmed(line))) {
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
    if (cells.empty() || (table_.rows.empty() && take_as_header(line, cells, margin))) return;
    if (table_.rows.empty()) start_rows(trimmed(line), cells, margin);
    if (margin != margin_) fail(in_, "a cell is empty; write 0 for a zero");
    if (has_names_ && is_numeric(cells[0]))
      fail(in_, "the first row starts with a word, but this one starts with a number");
    if (has_labels_) cells.erase(cells.begin());
    if (table_.rows.empty())
      table_.starts_with_integer = cells.at(0).find_first_of(".,eEdD") == absent;
    if (table_.has_triplets) cells = triplet_in(cells);
    table_.may_have_decimal_commas = table_.may_have_decimal_commas && is_one_number(trimmed(line));
    table_.rows.push_back({in_.line(), std::ssize(table_.cells), std::ssize(cells)});
    for (const std::string_view cell : cells) table_.cells.push_back(value_of(cell));
  }

  /// The first row shows whether the rows have labels: words, or numbers that pandas puts under an
  /// empty corner and R puts in quotes.
  void start_rows(std::string_view line, const std::vector<std::string_view>& cells,
                  std::ptrdiff_t margin) {
    margin_ = margin;
    const bool short_header = !header_.empty() && header_.size() + 1 == cells.size();
    has_names_ = !is_numeric(cells[0]) && !is_missing_value(cells[0]) && cells.size() > 1 &&
                 (short_header || header_.size() == cells.size());
    const bool quoted = line.starts_with('"') && !line.ends_with('"');
    has_labels_ = has_names_ || (short_header && (quoted || header_margin_ == margin + 1));
    if (has_labels_ && !short_header) header_.erase(header_.begin());
    places_ = triplet_places(header_);
    table_.has_triplets = !places_.empty();
    if (table_.has_triplets && places_[2] == header_.size())
      fail(in_, "the header names a row and a column, but no value; call that column value");
  }

  std::vector<std::string_view> triplet_in(const std::vector<std::string_view>& cells) const {
    if (cells.size() > header_.size() || std::ranges::max(places_) >= cells.size())
      fail(in_, "the line should have the header's {} cells, with a row, a column and a value",
           header_.size());
    std::vector<std::string_view> triplet(places_.size());
    std::ranges::transform(places_, triplet.begin(), [&](std::size_t k) { return cells[k]; });
    return triplet;
  }

  static bool is_one_number(std::string_view line) {
    const std::size_t comma = line.find(',');
    return comma != absent &&
           (may_be_grouped(line) ||
            number_in(fmt::format("{}.{}", line.substr(0, comma), line.substr(comma + 1))));
  }

  /// A header is mostly words, or else has pandas's empty corner and its numbers of columns.
  bool take_as_header(std::string_view line, const std::vector<std::string_view>& cells,
                      std::ptrdiff_t margin) {
    bool counts_columns = margin == 1 && header_.empty();
    for (std::size_t k = 0; counts_columns && k < cells.size(); ++k)
      counts_columns = cells[k] == std::to_string(k);
    // A title such as "Table 1" has a number, but so has a first row with a damaged cell.
    const auto count = std::ranges::count_if(cells, [](std::string_view cell) {
      return number_in(cell) || is_one_number(cell) || complex_in(cell);
    });
    const bool words = !is_numeric(cells[0]) && !is_missing_value(cells[0]) &&
                       2 * count < std::ssize(cells) + (separator_ == ' ' ? 1 : 0);
    if (!words && !counts_columns) return false;
    // A line that names the columns may be followed by one with their units.
    if (header_.size() != cells.size() || cells.size() < 3) {
      header_.resize(cells.size());
      std::ranges::transform(cells, header_.begin(), lower_case);
      header_margin_ = margin;
    }
    // "Force, N" may head one column.
    table_.may_have_decimal_commas = cells.size() != 2 || line.find(", ") != absent;
    separator_ = ' ';
    return true;
  }

  complex value_of(std::string_view cell) {
    if (cell.empty()) fail(in_, "a cell is empty; write 0 for a zero");
    if (point_line_ == 0 && cell.find('.') != absent) point_line_ = in_.line();
    std::string respelled;
    std::string_view spelling = cell;
    if (cell.find(',') != absent && !cell.starts_with('(')) {
      if (comma_line_ == 0) std::tie(comma_line_, comma_cell_) = std::pair(in_.line(), cell);
      has_decimal_comma_ = has_decimal_comma_ || !may_be_grouped(cell);
      respelled = boost::replace_all_copy(std::string(cell), ",", ".");
      spelling = respelled;
    }
    if (const std::optional<double> real = number_in(spelling)) return *real;
    // Fortran leaves out the letter before an exponent of three digits.
    if (const std::size_t sign = cell.find_last_of("+-");
        sign != absent && cell.find('.') < sign && sign + 4 == cell.size())
      if (const auto real = number_in(std::string(cell).insert(sign, "e"))) return *real;
    const std::optional<complex> value = complex_in(spelling);
    if (!value)
      fail(in_,
           "{} is not a number in the range of double precision; write numbers as 1234, "
           "-1.5e3 or 1+2i, with no digit grouping, spaces or units",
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
  /// Whether those labels are words.
  bool has_names_ = false;
  /// The first lines with a point and with a comma in a number, or 0.
  int64_t point_line_ = 0;
  int64_t comma_line_ = 0;
  std::string comma_cell_;
  bool has_decimal_comma_ = false;
};

}  // namespace

text_table read_table(input_stream& in) { return table_reader(in).read(); }

}  // namespace clsolve::files
