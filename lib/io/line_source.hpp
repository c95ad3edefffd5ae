#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/fail.hpp"
#include "core/gzip_file.hpp"
#include "io/byte_source.hpp"

namespace clsolve::detail {

/// The lines of a plain or gzipped text file or pipe. A line ends in LF, CRLF or CR.
class line_source {
 public:
  explicit line_source(const std::filesystem::path& path);

  /// The next line without its ending, valid until the next call. Nothing at the end of the file.
  std::optional<std::string_view> next();

  /// The most bytes of text that the file could hold. Nothing for a pipe.
  std::optional<std::int64_t> max_bytes() const;

  /// Throws `error_code::bad_file` with the message `NAME:LINE: cause`.
  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> cause, Args&&... args) const {
    detail::fail(error_code::bad_file, "{}:{}: {}", display_name(path_),
                 std::max<std::int64_t>(line_, 1), fmt::format(cause, std::forward<Args>(args)...));
  }

 private:
  /// Appends more of the file to `unread_`. False at the end of the file.
  bool refill();

  std::filesystem::path path_;
  std::vector<char> buffer_;
  byte_source file_;
  std::string_view unread_;
  std::int64_t line_ = 0;
};

}  // namespace clsolve::detail
