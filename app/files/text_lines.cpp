#include "files/text_lines.hpp"

#include <boost/algorithm/string/replace.hpp>

#include <algorithm>

namespace clsolve::files {

split_line::split_line(std::string_view text, char separator)
    : cells(cells_of(text, separator)),
      margin(std::ranges::find_if(cells, std::ranges::size) - cells.begin()) {
  cells.erase(cells.begin(), cells.begin() + margin);
}

bool text_lines::advance(const comment_reader& take_comment) {
  current_ = ahead_ ? std::move(*ahead_) : next(take_comment);
  ahead_.reset();
  return !current_.text.empty();
}

std::string_view text_lines::peek() {
  if (!ahead_) ahead_ = next(nullptr);
  return ahead_->text;
}

text_lines::line text_lines::next(const comment_reader& take_comment) {
  while (std::optional<std::string_view> raw = in_.next_line()) {
    std::string in_ascii;
    if (std::ranges::any_of(*raw, [](char c) { return (c & 0x80) != 0; })) {
      // These are a word processor's space and minus sign.
      in_ascii = *raw;
      boost::replace_all(in_ascii, "\xC2\xA0", " ");
      boost::replace_all(in_ascii, "\xE2\x88\x92", "-");
      raw = in_ascii;
    }
    const std::string_view text = trimmed(*raw);
    if (text.starts_with("//") || (is_petsc_ && text.starts_with("Process ["))) continue;
    if (text.find_first_of("#%!") == 0 && !is_missing_value(text)) {
      if (take_comment) take_comment(text.substr(1));
      continue;
    }
    // After numbers, a comment's mark stands alone, since 5% is a cell.
    const std::string_view kept =
        raw->substr(0, std::min({raw->find(" # "), raw->find(" % "), raw->find(" ! ")}));
    if (kept.find_first_not_of(",;|\"\t ") != absent)
      return {with_complex_joined(kept), in_.line()};
  }
  return {};
}

}  // namespace clsolve::files
