#include "files/fortran.hpp"

#include <cmath>
#include <regex>

namespace clsolve::files {

fortran_format::fortran_format(const input_stream& in, std::string_view text) : text_(text) {
  static const std::regex pattern(R"((?:(-?\d{1,2})p,?)?(\d{0,4})\(?(?:(\d{1,2})x,?)?)"
                                  R"((?:(-?\d{1,2})p,?)?(i|f|e|d|g|es|en)(\d{1,3}))"
                                  R"((?:\.(\d{1,2}))?(?:e\d)?\)?)");
  std::string inner = lower_case(text.substr(1, text.size() - 2));
  std::erase(inner, ' ');
  std::smatch parts;
  const auto part = [&](std::size_t k) { return parts.length(k) > 0 ? std::stoi(parts[k]) : 0; };
  if (inner.size() > 40 || !std::regex_match(inner, parts, pattern) || part(6) == 0)
    fail(in, "the format {} should repeat one field, as (16I5) and (1P4E20.12) do", excerpt(text));
  per_line_ = static_cast<std::size_t>(std::max(part(2), 1));
  width_ = static_cast<std::size_t>(part(3)) + static_cast<std::size_t>(part(6));
  if (parts[5] != "i") scale_ = part(1) + part(4);
  if (parts[5] == "f") implied_digits_ = part(7);
}

std::optional<double> fortran_format::value_of(std::string_view field) const {
  field = trimmed(field);
  std::optional<double> value = number_in(field);
  if (!value) {
    // An exponent may have a blank for its sign, and one of three digits has no letter.
    std::string spelled(field);
    const std::size_t sign = spelled.find_last_of("+- ");
    if (sign == 0 || sign == std::string::npos) return std::nullopt;
    const bool lettered = std::string_view("EeDd").find(spelled[sign - 1]) != std::string::npos;
    if (lettered && spelled[sign] == ' ') spelled[sign] = '+';
    if (!lettered && spelled.find('.') < sign) spelled.insert(sign, "e");
    return number_in(spelled);
  }
  if (field.find_first_of("EeDd") != std::string_view::npos) return value;
  const int digits = scale_ + (field.find('.') == std::string_view::npos ? implied_digits_ : 0);
  return digits == 0 ? *value : *value / std::pow(10.0, digits);
}

bool fortran_format::append(const std::vector<std::string_view>& fields,
                            std::vector<double>& to) const {
  const std::size_t before = to.size();
  for (const std::string_view field : fields)
    if (const std::optional<double> value = value_of(field)) to.push_back(*value);
  if (to.size() == before + fields.size()) return true;
  to.resize(before);
  return false;
}

std::vector<double> fortran_format::read(input_stream& in, int64_t count,
                                         std::string_view what) const {
  std::vector<double> values;
  while (std::ssize(values) < count) {
    const std::optional<std::string_view> line = in.next_line();
    if (!line) fail(in, "the file ends after {} of its {} {}", values.size(), count, what);
    std::vector<std::string_view> fields = words_of(*line);
    if (fields.empty()) continue;
    // Some programs do not keep to the widths that they declare, but leave spaces.
    const std::size_t wanted = std::min(per_line_, static_cast<std::size_t>(count) - values.size());
    if (fields.size() == wanted && append(fields, values)) continue;
    fields.clear();
    for (std::size_t k = 0; k < wanted; ++k)
      fields.push_back(line->substr(std::min(k * width_, line->size()), width_));
    if (!append(fields, values))
      fail(in, "the line should hold {} {} in the format {}, but is {}", wanted, what,
           excerpt(text_), excerpt(*line));
  }
  return values;
}

}  // namespace clsolve::files
