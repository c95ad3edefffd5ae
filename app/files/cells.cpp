#include "files/cells.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace clsolve::files {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

/// The first of the characters that is not in quotes or in parentheses.
std::size_t find_unquoted(std::string_view text, std::string_view characters) {
  bool quoted = false;
  bool bracketed = false;
  for (std::size_t k = 0; k < text.size(); ++k) {
    if (text[k] == '"') quoted = !quoted;
    if (!quoted && (text[k] == '(' || text[k] == ')')) bracketed = text[k] == '(';
    if (!quoted && !bracketed && characters.find(text[k]) != absent) return k;
  }
  return absent;
}

/// The space before the first sign that has spaces on both sides.
std::size_t find_lone_sign(std::string_view text) {
  for (std::size_t k = 0; k + 2 < text.size(); ++k)
    if (text[k] == ' ' && text[k + 2] == ' ' && (text[k + 1] == '+' || text[k + 1] == '-'))
      return k;
  return absent;
}

/// The length of the imaginary unit that ends the text, or 0.
std::size_t imaginary_unit_size(std::string_view text) {
  for (const std::string_view unit : {"*im", "im", "i", "j"})
    if (text.ends_with(unit)) return unit.size();
  return 0;
}

}  // namespace

std::string with_complex_joined(std::string_view line) {
  std::string joined;
  for (std::size_t sign = 0; (sign = find_lone_sign(line)) != absent;) {
    const std::string_view rest = line.substr(sign + 3);
    std::size_t end = std::min(rest.find_first_of(" \t,;|\")]"), rest.size());
    std::string imaginary(rest.substr(0, end));
    // PETSc has a space before the unit too.
    if (trimmed(rest.substr(end)) == "i")
      std::tie(imaginary, end) = std::pair(imaginary + 'i', rest.size());
    if (imaginary_unit_size(imaginary) == 0) break;
    joined.append(line.substr(0, sign)).append(1, line[sign + 1]).append(imaginary);
    line = rest.substr(end);
  }
  return joined.append(line);
}

char separator_of(std::string_view line) {
  if (const std::size_t place = find_unquoted(line, ";|"); place != absent) return line[place];
  // One tab at either end of a number is only white space.
  const bool has_tabs = trimmed(line).find('\t') != absent || line.ends_with("\t\t") ||
                        (line.starts_with('\t') && !is_numeric(trimmed(line)));
  const char blank = has_tabs ? '\t' : ' ';
  if (find_unquoted(line, ",") == absent) return blank;
  const std::vector<std::string_view> words = words_of(line);
  const auto is_one_number = [](std::string_view word) {
    return !word.starts_with(',') && !word.ends_with(',') && std::ranges::count(word, ',') < 2 &&
           word.find_first_of(decimal_digits) != absent;
  };
  return words.size() > 1 && std::ranges::all_of(words, is_one_number) ? blank : ',';
}

std::vector<std::string_view> cells_of(std::string_view line, char separator) {
  const bool is_blank = separator == ' ' || separator == '\t';
  const auto skip = [&](const char* blanks) {
    line.remove_prefix(std::min(line.find_first_not_of(blanks), line.size()));
  };
  std::vector<std::string_view> cells;
  for (bool more = true; more;) {
    skip(separator == ' ' ? " \t" : " ");
    const std::size_t end = find_unquoted(line, is_blank ? " \t" : std::string_view(&separator, 1));
    std::string_view cell = trimmed(line.substr(0, end));
    if (cell.size() > 1 && cell.starts_with('"') && cell.ends_with('"'))
      cell = trimmed(cell.substr(1, cell.size() - 2));
    cells.push_back(cell);
    more = end != absent;
    line.remove_prefix(std::min(end, line.size()));
    skip(" ");
    if (line.starts_with(separator)) line.remove_prefix(1);
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

std::optional<complex> complex_in(std::string_view cell) {
  if (cell.starts_with('(') && cell.ends_with(')')) {
    cell = cell.substr(1, cell.size() - 2);
    if (const std::size_t comma = cell.find(','); comma != absent) {
      const auto real = number_in(trimmed(cell.substr(0, comma)));
      const auto imaginary = number_in(trimmed(cell.substr(comma + 1)));
      return real && imaginary ? std::optional(complex(*real, *imaginary)) : std::nullopt;
    }
  }
  const std::size_t unit = imaginary_unit_size(cell);
  if (unit == 0) return std::nullopt;
  // Julia has f for the exponent of a single.
  std::string spelled(cell.substr(0, cell.size() - unit));
  for (std::size_t k = 1; k < spelled.size(); ++k)
    if (spelled[k] == 'f' && spelled[k - 1] != 'n') spelled[k] = 'e';
  cell = spelled;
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

void append_number(const input_stream& in, std::string_view word, numbers& to) {
  const std::optional<double> real = word == "NA" ? std::nan("") : number_in(word);
  const std::optional<complex> value = real ? complex(*real) : complex_in(word);
  if (!value) fail(in, "{} is not a number in the range of double precision", excerpt(word));
  to.append(*value, !real);
  in.check_unpacked(8 * std::ssize(to.parts));
}

bool is_missing_value(std::string_view text) {
  constexpr std::array errors{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"};
  return text == "NA" ||
         std::ranges::any_of(errors, [&](const char* one) { return text.starts_with(one); });
}

bool has_decimal_or_grouping_comma(std::string_view text) {
  const std::size_t comma = text.find(',');
  return comma != absent &&
         (may_be_grouped(text) ||
          number_in(fmt::format("{}.{}", text.substr(0, comma), text.substr(comma + 1))));
}

bool is_numeric(std::string_view cell) {
  const std::size_t first = cell.find_first_not_of("+-.,(");
  return number_in(cell) || (first != absent && decimal_digits.find(cell[first]) != absent);
}

bool may_be_grouped(std::string_view cell) {
  cell.remove_prefix(std::min(cell.find_first_not_of("+-"), cell.size()));
  const std::size_t comma = cell.find(',');
  return comma >= 1 && comma <= 3 && std::min(cell.find('.'), cell.size()) == comma + 4 &&
         cell[0] != '0' && cell.find_first_not_of("0123456789,.") == absent;
}

}  // namespace clsolve::files
