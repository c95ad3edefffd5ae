#include <clsolve/detail/input.hpp>

#include "core/fail.hpp"
#include "core/gzip_file.hpp"
#include "core/numbers.hpp"
#include "io/byte_source.hpp"

#include <cstring>

namespace clsolve::detail {
namespace {

/// How many rows or columns a file may claim beyond those that its entries could fill. Empty rows
/// take memory but no space in the file, so nothing else bounds what a tiny file can allocate.
constexpr std::int64_t max_empty_rows = std::int64_t{1} << 24;

/// A line of a file must be shorter than this many bytes.
constexpr std::size_t line_limit = std::size_t{1} << 20;
constexpr std::size_t buffer_size = line_limit + 1;

}  // namespace

input_stream::input_stream(const std::filesystem::path& path, unpacking_rule rule)
    : name_(display_name(path)),
      file_(std::make_shared<byte_source>(path)),
      rule_(std::move(rule)),
      bytes_([this](char* to, std::size_t count) { return file_->read({to, count}); }) {
  begin();
  if (const auto size = file_->file_size())
    max_bytes_ = file_->is_gzipped() ? *size * best_deflate_ratio : *size;
}

input_stream::input_stream(const input_stream& outer, std::string name, source bytes,
                           std::optional<std::int64_t> max_bytes)
    : name_(std::move(name)),
      file_(outer.file_),
      rule_(outer.rule_),
      bytes_(std::move(bytes)),
      max_bytes_(max_bytes) {
  begin();
}

void input_stream::begin() {
  // It is not cleared, since an archive may have thousands of tiny members.
  buffer_ = std::make_unique_for_overwrite<char[]>(buffer_size);  // NOLINT(*-avoid-c-arrays)
  refill();
  if (unread_.starts_with("\xEF\xBB\xBF")) unread_.remove_prefix(3);
}

std::optional<std::string_view> input_stream::next_line() {
  if (line_ == 0 && (unread_.starts_with("\xFF\xFE") || unread_.starts_with("\xFE\xFF")))
    fail("the file is UTF-16 text; save it as ASCII or UTF-8");
  std::size_t length = 0;
  // One byte past the ending must be in view, to tell CRLF from CR.
  do {
    while (length < unread_.size() && unread_[length] != '\n' && unread_[length] != '\r') ++length;
  } while (length < line_limit && length + 1 >= unread_.size() && refill());
  if (unread_.empty()) return std::nullopt;

  ++line_;
  if (length >= line_limit)
    fail(fmt::format("the line is too long; the limit is {} bytes", line_limit - 1));
  const auto line = unread_.substr(0, length);
  unread_.remove_prefix(length);
  if (unread_.starts_with('\r')) unread_.remove_prefix(1);
  if (unread_.starts_with('\n')) unread_.remove_prefix(1);
  return line;
}

std::string_view input_stream::next_bytes(std::size_t count) {
  if (unread_.size() < count) refill();
  const auto bytes = unread_.substr(0, count);
  unread_.remove_prefix(bytes.size());
  return bytes;
}

void input_stream::fail(std::string_view cause, std::optional<std::int64_t> line) const {
  if (line == 0) detail::fail(error_code::bad_file, "{}: {}", name_, cause);
  detail::fail(error_code::bad_file, "{}:{}: {}", name_,
               line.value_or(std::max<std::int64_t>(line_, 1)), cause);
}

void input_stream::check_size(std::int64_t rows, std::int64_t cols, std::int64_t entries) const {
  if (std::min({rows, cols, entries}) < 0 || std::max(rows, cols) > max_index)
    fail(fmt::format("a matrix cannot be {} by {} with {} entries; the limit is {} rows or columns",
                     rows, cols, entries, max_index),
         line_);
  // A mirrored entry fills two rows.
  if (std::max(rows, cols) - 2 * std::min<std::int64_t>(entries, max_index) > max_empty_rows)
    fail(fmt::format(
             "a {} by {} matrix with {} entries is past the limit of {} empty rows or columns",
             rows, cols, entries, max_empty_rows),
         line_);
  if (file_->file_size()) check_unpacked(8 * std::min(entries, std::int64_t{1} << 59));
}

std::int64_t input_stream::unpacking_limit() const {
  return rule_.limit ? rule_.limit(file_->stored_bytes()) : INT64_MAX;
}

void input_stream::check_unpacked(std::int64_t bytes) const {
  if (bytes > unpacking_limit())
    fail(fmt::format("the contents expand past {} MiB, the limit for a file of this size{}",
                     unpacking_limit() >> 20, rule_.advice),
         0);
}

bool input_stream::refill() {
  const auto kept = unread_.size();
  if (kept > 0) std::memmove(buffer_.get(), unread_.data(), kept);
  try {
    unread_ = {buffer_.get(), kept + bytes_(buffer_.get() + kept, buffer_size - kept)};
  } catch (const error&) {
    throw;
  } catch (const std::runtime_error& e) {
    fail(e.what());
  }
  bytes_read_ += static_cast<std::int64_t>(unread_.size() - kept);
  check_unpacked(bytes_read_);
  return unread_.size() > kept;
}

}  // namespace clsolve::detail
