#include "files/fortran.hpp"

#include <cmath>
#include <regex>
#include <utility>

namespace clsolve::files {
namespace {

constexpr std::size_t longest_format = 80;
constexpr int most_steps = 100000;

/// Lays out the fields of a line, from a format in lower case and without spaces.
class format_walker {
 public:
  /// Nothing if it is no format of numbers. The scale carries over from the last line.
  std::vector<fortran_field> line_of(std::string_view items) {
    column_ = 0;
    last_group_ = items;
    const bool is_valid = walk(items, true) && items.empty();
    std::vector<fortran_field> fields = std::exchange(fields_, {});
    return is_valid ? fields : std::vector<fortran_field>();
  }

  /// What is left of the last line's format, from its last outermost group on.
  std::string_view last_group() const { return last_group_; }

 private:
  /// Takes items off the front, up to the end or a closing parenthesis.
  bool walk(std::string_view& rest, bool is_outermost) {
    static const std::regex item(
        R"((-?\d{0,4})(?:([(px,])|(i|f|es|en|e|d|g|t)([1-9]\d{0,2})(?:\.(\d{1,2})(?:e\d)?)?))");
    while (!rest.empty() && !rest.starts_with(')')) {
      std::match_results<std::string_view::const_iterator> parts;
      if (++steps_ > most_steps || !std::regex_search(rest.begin(), rest.end(), parts, item,
                                                      std::regex_constants::match_continuous))
        return false;
      const auto part = [&](std::size_t k, double otherwise) {
        return static_cast<int>(number_in(parts.str(k)).value_or(otherwise));
      };
      if (parts[2] == "(" && is_outermost) last_group_ = rest;
      rest.remove_prefix(static_cast<std::size_t>(parts.length()));
      const int count = part(1, 1);
      if (parts[2] != "p" && count < 1) return false;
      if (parts[2] == "p") scale_ = count;
      if (parts[2] == "x") column_ += static_cast<std::size_t>(count);
      if (parts[2] == "(" && !walk_group(rest, count)) return false;
      if (parts[3] == "t") column_ = static_cast<std::size_t>(part(4, 1) - 1);
      if (parts[3].matched && parts[3] != "t")
        add_fields(count, part(4, 1), part(5, 0), parts[3] == "i");
    }
    return true;
  }

  bool walk_group(std::string_view& rest, int count) {
    const std::string_view start = rest;
    for (int k = 0; k < count; ++k) {
      rest = start;
      if (++steps_ > most_steps || !walk(rest, false) || rest.empty()) return false;
    }
    rest.remove_prefix(1);
    return true;
  }

  void add_fields(int count, int width, int digits, bool is_integer) {
    steps_ += count;
    for (int k = 0; k < count; ++k) {
      fields_.push_back({column_, static_cast<std::size_t>(width), is_integer ? 0 : digits,
                         is_integer ? 0 : scale_});
      column_ += static_cast<std::size_t>(width);
    }
  }

  std::vector<fortran_field> fields_;
  std::string_view last_group_;
  std::size_t column_ = 0;
  int scale_ = 0;
  int steps_ = 0;
};

/// An exponent starts with a letter or a sign, and may have a blank in place of a plus.
std::optional<double> value_in(std::string_view text, const fortran_field& field) {
  text = trimmed(text);
  const std::size_t split = std::min(text.find_first_of("EeDdQq+-", 1), text.size());
  const std::string_view digits = text.substr(0, split);
  const bool has_point = digits.find('.') != std::string_view::npos;
  const int shift =
      (has_point ? 0 : field.implied_digits) + (split < text.size() ? 0 : field.scale);
  const std::optional<double> plain = number_in(text);
  if (plain && (shift == 0 || !std::isfinite(*plain))) return plain;

  std::string_view exponent = split < text.size() ? text.substr(split) : "0";
  if (exponent.find_first_of("+-0") != 0) exponent = trimmed(exponent.substr(1));
  // An integer field has no exponent, so there a sign starts the next number.
  if (!has_point && shift == 0) return std::nullopt;
  const std::optional<double> power = number_in(exponent);
  return power ? number_in(fmt::format("{}e{}", digits, *power - shift)) : std::nullopt;
}

/// Fortran writes a number at the right of its field.
bool lies_in(std::string_view line, std::string_view text, const fortran_field& field) {
  const auto start = static_cast<std::size_t>(text.data() - line.data());
  return start >= field.column && start + text.size() == field.column + field.width;
}

/// False, with nothing appended, unless each of these parts of the line is a number. A line that
/// ignores its format's widths does not mean its implied decimals either.
bool append_fields(std::string_view line, const std::vector<std::string_view>& texts,
                   const std::vector<fortran_field>& fields, std::vector<double>& to) {
  bool keeps_widths = true;
  for (std::size_t k = 0; k < texts.size(); ++k)
    keeps_widths = keeps_widths && lies_in(line, texts[k], fields[k]);
  const std::size_t before = to.size();
  for (std::size_t k = 0; k < texts.size(); ++k) {
    fortran_field field = fields[k];
    if (!keeps_widths) field.implied_digits = 0;
    if (const std::optional<double> value = value_in(texts[k], field)) to.push_back(*value);
  }
  if (to.size() == before + texts.size()) return true;
  to.resize(before);
  return false;
}

}  // namespace

fortran_format::fortran_format(const input_stream& in, std::string_view text) : text_(text) {
  std::string items = lower_case(text.substr(1, text.size() - 2));
  std::erase(items, ' ');
  // A slash at the end leaves a blank line, and those are passed over anyway.
  if (items.ends_with('/')) items.pop_back();
  if (format_walker walker; items.size() <= longest_format) {
    first_line_ = walker.line_of(items);
    later_lines_ = walker.line_of(walker.last_group());
  }
  if (first_line_.empty() || later_lines_.empty())
    fail(in,
         "the format {} should have only numbers and spaces, as (16I5) and (1P,4(1X,E20.12)) do",
         excerpt(text));
}

std::vector<double> fortran_format::read(input_stream& in, int64_t count,
                                         std::string_view what) const {
  std::vector<double> values;
  while (std::ssize(values) < count) {
    const std::optional<std::string_view> line = in.next_line();
    if (!line) fail(in, "the file ends after {} of its {} {}", values.size(), count, what);
    std::vector<std::string_view> texts = words_of(*line);
    if (texts.empty()) continue;
    const std::vector<fortran_field>& fields = values.empty() ? first_line_ : later_lines_;
    const std::size_t wanted =
        std::min(fields.size(), static_cast<std::size_t>(count) - values.size());
    // Some programs do not keep to the widths that they declare, but leave spaces.
    if (texts.size() == wanted && append_fields(*line, texts, fields, values)) continue;
    texts.clear();
    for (const fortran_field& field : std::span(fields).first(wanted))
      texts.push_back(line->substr(std::min(field.column, line->size()), field.width));
    if (!append_fields(*line, texts, fields, values))
      fail(in, "the line should hold {} {} in the format {}, but is {}", wanted, what,
           excerpt(text_), excerpt(*line));
  }
  return values;
}

}  // namespace clsolve::files
