#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "io/line_source.hpp"

namespace clsolve::detail {

/// Text from a file, made short and printable for a message.
std::string excerpt(std::string_view text);

/// Whether a word is meant as a number, though it may be a malformed one.
bool looks_like_number(std::string_view word);

/// Takes words and numbers from a file, line by line. `what` names the item in messages.
class scanner : private line_source {
 public:
  using line_source::fail;
  using line_source::line_source;
  using line_source::max_bytes;

  /// Moves to the next word, on this line or a later one. False at the end of the file.
  bool skip_blank_lines();
  /// The same, and passes over lines that start with `%`.
  bool skip_comments();
  /// Throws if words are left on the line. `layout` says what the line should hold.
  void end_line(std::string_view layout) const;

  /// The line's next word, which stays unread. Empty at the end of the line.
  std::string_view peek() const;
  std::string_view word(std::string_view what);
  std::int64_t integer(std::string_view what, std::int64_t min, std::int64_t max);
  /// The nearest `float` or `double`.
  template <class Real>
  Real real(std::string_view what);

 private:
  void skip_spaces();

  std::string_view rest_;  ///< What is left of the line, from its next word on.
  std::string respelled_;  ///< A number whose Fortran exponent has been respelled.
};

}  // namespace clsolve::detail
