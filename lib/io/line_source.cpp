#include "io/line_source.hpp"

#include <cstring>

#include "io/limits.hpp"

namespace clsolve::detail {

line_source::line_source(const std::filesystem::path& path)
    : path_(path), buffer_(line_limit + 1), file_(open_gzip_file(path, "rb")) {
  if (!file_) {
    const auto cause = errno_message();
    detail::fail(error_code::bad_file, "{}: cannot open: {}", display_name(path_), cause);
  }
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
  return gzdirect(file_.get()) != 0 ? size : size * best_deflate_ratio;
}

bool line_source::refill() {
  const auto kept = unread_.size();
  if (kept > 0) std::memmove(buffer_.data(), unread_.data(), kept);
  // Otherwise zlib takes a stream that is cut just where the last read ended for a whole one.
  if (gzdirect(file_.get()) == 0) gzclearerr(file_.get());
  const int count =
      gzread(file_.get(), buffer_.data() + kept, static_cast<unsigned>(buffer_.size() - kept));
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_BUF_ERROR) fail("the gzip stream is cut short; fetch the file again");
  if (status == Z_DATA_ERROR) fail("the gzip stream is corrupt; fetch the file again");
  if (status != Z_OK) fail("cannot read: {}", errno_message());
  unread_ = {buffer_.data(), kept + static_cast<std::size_t>(count)};
  return count > 0;
}

}  // namespace clsolve::detail
