#pragma once

#include "files/cells.hpp"

namespace clsolve::files {

/// A line's cells, without the empty ones at its start, which are its margin.
struct split_line {
  split_line(std::string_view text, char separator);

  std::vector<std::string_view> cells;
  int64_t margin = 0;
};

/// The lines of a text or CSV file that have cells, without their comments.
class text_lines {
 public:
  /// It is given each comment that has a line to itself.
  using comment_reader = std::function<void(std::string_view)>;

  explicit text_lines(input_stream& in)
      : in_(in), is_petsc_(in.start().starts_with("Vec Object")) {}

  /// Moves to the next line. False at the end.
  bool advance(const comment_reader& take_comment = nullptr);
  std::string_view text() const { return current_.text; }
  int64_t number() const { return current_.number; }
  /// The line after this one, which is empty at the end.
  std::string_view peek();

 private:
  struct line {
    std::string text;
    int64_t number = 0;
  };

  line next(const comment_reader& take_comment);

  input_stream& in_;
  bool is_petsc_;
  line current_;
  std::optional<line> ahead_;
};

}  // namespace clsolve::files
