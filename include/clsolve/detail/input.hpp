#pragma once

#include <clsolve/host_matrix.hpp>

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

// How the library reads files, for clsolve's own programs. This is no part of the API.

namespace clsolve::detail {

/// The most that deflate can shrink a file by.
inline constexpr std::int64_t best_deflate_ratio = 1032;

/// The lines or the bytes of a file, a pipe or a member of an archive. A line ends in LF, CRLF or
/// CR. Every fault throws `error_code::bad_file`.
class input_stream {
 public:
  /// Fills a buffer unless the input ends first, and returns how many bytes it got. It throws
  /// `std::runtime_error` with the cause.
  using source = std::function<std::size_t(char*, std::size_t)>;

  /// It is inflated if it is gzipped.
  CLSOLVE_API explicit input_stream(const std::filesystem::path& path);
  CLSOLVE_API input_stream(std::string name, source bytes, std::optional<std::int64_t> max_bytes);
  input_stream(const input_stream&) = delete;
  input_stream& operator=(const input_stream&) = delete;

  const std::string& name() const noexcept { return name_; }
  /// The most bytes that it could hold. Nothing for a pipe.
  std::optional<std::int64_t> max_bytes() const noexcept { return max_bytes_; }
  /// Before anything has been read, up to the first megabyte.
  std::string_view start() const noexcept { return unread_; }
  /// The number of the last line that was read, from 1.
  std::int64_t line() const noexcept { return line_; }

  /// The next line without its ending, valid until the next call. Nothing at the end.
  CLSOLVE_API std::optional<std::string_view> next_line();
  /// The next `count` bytes, up to a megabyte, valid until the next call. Fewer only at the end.
  CLSOLVE_API std::string_view next_bytes(std::size_t count);

  /// The message is `NAME:LINE: cause`, with the last line that was read unless one is given.
  /// Line 0 stands for the whole file, and is left out.
  [[noreturn]] CLSOLVE_API void fail(std::string_view cause,
                                     std::optional<std::int64_t> line = std::nullopt) const;
  /// Refuses a matrix that is past the limits. `entries` are those that the file stores.
  CLSOLVE_API void check_size(std::int64_t rows, std::int64_t cols, std::int64_t entries) const;

 private:
  void begin();
  /// Appends more of the input to `unread_`. False at the end.
  bool refill();

  std::string name_;
  source bytes_;
  std::optional<std::int64_t> max_bytes_;
  std::vector<char> buffer_;
  std::string_view unread_;
  std::int64_t line_ = 0;
};

/// Text from a file, made short and printable for a message.
CLSOLVE_API std::string excerpt(std::string_view text);
/// In ASCII, since `std::tolower` would follow the global locale.
CLSOLVE_API std::string lower_case(std::string_view text);
/// The nearest double to a whole word, which may have a plus sign or Fortran's D for its exponent.
/// Nothing if it is no number, or out of range.
CLSOLVE_API std::optional<double> number_in(std::string_view word);

/// How other programs depart from the Matrix Market format.
struct matrix_market_dialect {
  index_base base = index_base::one;
  /// Added to the message about an index of 0.
  std::string_view advice_on_zero = {};
  /// Whether the lines after the last entry are left for the caller.
  bool goes_on = false;
};

using double_matrix = std::variant<host_matrix<double>, host_matrix<std::complex<double>>>;
CLSOLVE_API double_matrix read_matrix_market(input_stream& in,
                                             const matrix_market_dialect& dialect);

}  // namespace clsolve::detail
