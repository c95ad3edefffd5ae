#include "io/scanner.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <memory>

namespace clsolve::detail {
namespace {

bool is_space(char c) { return c == ' ' || c == '\t'; }

/// `from_chars` over a whole word, which may start with a plus sign.
template <class Number>
std::errc parse(std::string_view word, Number& number) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  const char* end = std::to_address(word.end());
  const auto result = std::from_chars(std::to_address(word.begin()), end, number);
  return result.ptr == end ? result.ec : std::errc::invalid_argument;
}

/// The same, where an exponent may have Fortran's D.
template <class Real>
std::errc parse_real(std::string_view word, Real& number) {
  const std::errc status = parse(word, number);
  const std::size_t letter = status == std::errc::invalid_argument ? word.find_first_of("Dd") : 0;
  if (letter == 0 || letter == std::string_view::npos) return status;
  std::string respelled(word);
  respelled[letter] = 'e';
  return parse(respelled, number);
}

constexpr std::string_view number_advice =
    "write numbers in ASCII as 1234 or -1.5e3, with a decimal point, no digit grouping and spaces "
    "between them";

}  // namespace

std::string excerpt(std::string_view text) {
  constexpr std::size_t shown = 40;
  std::string result = "'";
  for (const char c : text.substr(0, shown))
    result += c >= ' ' && c <= '~' ? std::string(1, c)
                                   : fmt::format("\\x{:02X}", static_cast<unsigned char>(c));
  return result + (text.size() > shown ? "...'" : "'");
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result)
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  return result;
}

std::optional<double> number_in(std::string_view word) {
  double number = 0;
  return parse_real(word, number) == std::errc{} ? std::optional(number) : std::nullopt;
}

bool looks_like_number(std::string_view word) {
  double number = 0;
  return word.find_first_of("+-.0123456789") == 0 || parse(word, number) == std::errc{};
}

bool scanner::skip_blank_lines() {
  while (rest_.empty()) {
    const auto line = in_.next_line();
    if (!line) return false;
    rest_ = *line;
    skip_spaces();
  }
  return true;
}

bool scanner::skip_comments() {
  while (skip_blank_lines() && rest_.starts_with('%')) rest_ = {};
  return !rest_.empty();
}

void scanner::end_line(std::string_view layout) const {
  if (!rest_.empty()) fail("unexpected {}; the line should hold only {}", excerpt(rest_), layout);
}

std::string_view scanner::peek() const {
  return {rest_.begin(), std::ranges::find_if(rest_, [](char c) { return is_space(c); })};
}

std::string_view scanner::word(std::string_view what) {
  if (rest_.empty()) fail("the line ends before the {}", what);
  const auto text = peek();
  rest_.remove_prefix(text.size());
  skip_spaces();
  return text;
}

std::int64_t scanner::integer(std::string_view what, std::int64_t min, std::int64_t max) {
  const auto text = word(what);
  std::int64_t number = 0;
  const auto status = parse(text, number);
  if (status == std::errc::invalid_argument)
    fail("the {} {} is not an integer; write plain digits, with spaces between numbers", what,
         excerpt(text));
  if (status != std::errc{} || number < min || number > max)
    fail("the {} {} is outside the range {} to {}", what, excerpt(text), min, max);
  return number;
}

template <class Real>
Real scanner::real(std::string_view what) {
  const auto text = word(what);
  Real number = 0;
  const std::errc status = parse_real(text, number);
  if (status == std::errc{}) return number;
  if (status == std::errc::invalid_argument)
    fail("the {} {} is not a number; {}", what, excerpt(text), number_advice);

  // Matrices made in double precision often have a few entries that round to zero in single.
  double wide = 0;
  if (parse_real(text, wide) != std::errc{})
    fail("the {} {} is outside the range of double precision; scale the matrix", what,
         excerpt(text));
  if (std::abs(wide) > 1)
    fail("the {} {} is too large for single precision; use double", what, excerpt(text));
  return static_cast<Real>(wide);
}

void scanner::skip_spaces() {
  while (!rest_.empty() && is_space(rest_.front())) rest_.remove_prefix(1);
}

template float scanner::real<float>(std::string_view);
template double scanner::real<double>(std::string_view);

}  // namespace clsolve::detail
