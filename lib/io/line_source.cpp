#include "io/line_source.hpp"

#include <cstring>

#include "io/limits.hpp"

namespace clsolve::detail {

line_source::line_source(const std::filesystem::path& path)
    : path_(path), buffer_(line_limit + 1), file_(path) {
  refill();
  if (unread_.starts_with("\xFF\xFE") || unread_.starts_with("\xFE\xFF"))
    fail("the file is UTF-16 text; save it as ASCII or UTF-8");
  if (unread_.starts_with("\xEF\xBB\xBF")) unread_.remove_prefix(3);
}

std::optional<std::string_view> line_source::next() {
  std::size_t length = 0;
  // One byte past the ending must be in view, to tell CRLF from CR.
  do {
    while (length < unread_.size() && unread_[length] != '\n' && unread_[length] != '\r') ++length;
  } while (length < line_limit && length + 1 >= unread_.size() && refill());
  if (unread_.empty()) return std::nullopt;

  ++line_;
  if (length >= line_limit) fail("the line is too long; the limit is {} bytes", line_limit - 1);
  const auto line = unread_.substr(0, length);
  unread_.remove_prefix(length);
  if (unread_.starts_with('\r')) unread_.remove_prefix(1);
  if (unread_.starts_with('\n')) unread_.remove_prefix(1);
  return line;
}

std::optional<std::int64_t> line_source::max_bytes() const {
  constexpr std::int64_t best_deflate_ratio = 1032;
  std::error_code unknown;
  const auto size = static_cast<std::int64_t>(std::filesystem::file_size(path_, unknown));
  if (unknown || size == 0) return std::nullopt;
  return file_.is_gzipped() ? size * best_deflate_ratio : size;
}

bool line_source::refill() {
  const auto kept = unread_.size();
  if (kept > 0) std::memmove(buffer_.data(), unread_.data(), kept);
  try {
    unread_ = {buffer_.data(), kept + file_.read(std::span(buffer_).subspan(kept))};
  } catch (const std::runtime_error& e) {
    fail("{}", e.what());
  }
  return unread_.size() > kept;
}

}  // namespace clsolve::detail
