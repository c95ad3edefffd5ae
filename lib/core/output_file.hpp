#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <optional>
#include <string_view>
#include <utility>

#include "core/temporary_file.hpp"

namespace clsolve::detail {

/// A text file, gzipped if its name ends in `.gz`, that takes the place of `path` on `commit()`.
/// Until then the old contents stay. A pipe or a device is written directly instead.
class output_file {
 public:
  explicit output_file(const std::filesystem::path& path);
  output_file(const output_file&) = delete;
  output_file& operator=(const output_file&) = delete;

  template <class... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(fmt::appender(text_), format, std::forward<Args>(args)...);
    if (text_.size() >= flush_bytes) flush();
  }

  void commit();

 private:
  static constexpr std::size_t flush_bytes = std::size_t{1} << 16;

  void flush();
  [[noreturn]] void fail(std::string_view cause) const;

  std::filesystem::path path_;
  std::optional<temporary_file> temporary_;  ///< Empty when writing directly.
  gzip_file file_;  ///< It closes first, since Windows cannot remove an open file.
  fmt::memory_buffer text_;
};

}  // namespace clsolve::detail
