#pragma once

#include <clsolve/detail/input.hpp>

#include <fmt/format.h>

namespace clsolve::detail {

/// Whether a word is meant as a number, though it may be a malformed one.
bool looks_like_number(std::string_view word);

/// Takes words and numbers from a file, line by line. `what` names the item in messages.
class scanner {
 public:
  explicit scanner(input_stream& in) : in_(in) {}

  const input_stream& input() const { return in_; }
  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> cause, Args&&... args) const {
    in_.fail(fmt::format(cause, std::forward<Args>(args)...));
  }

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

  input_stream& in_;
  std::string_view rest_;  ///< What is left of the line, from its next word on.
};

}  // namespace clsolve::detail
