#pragma once

#include <clsolve/host_matrix.hpp>

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

// How the library reads files, for clsolve's own programs. This is no part of the API.

namespace clsolve::detail {

/// The most that deflate can shrink a file by.
inline constexpr std::int64_t best_deflate_ratio = 1032;

/// How far a compressed file may expand.
struct unpacking_rule {
  /// The bytes that a file of so many may unpack to. Null for no limit.
  std::function<std::int64_t(std::int64_t)> limit = nullptr;
  /// Added to the message about a file that is past it.
  std::string_view advice = {};
};

class byte_source;

/// The lines or the bytes of a file, a pipe or a member of an archive. A line ends in LF, CRLF or
/// CR. Every fault throws `error_code::bad_file`.
class input_stream {
 public:
  /// Fills a buffer unless the input ends first, and returns how many bytes it got. It throws
  /// `std::runtime_error` with the cause.
  using source = std::function<std::size_t(char*, std::size_t)>;

  /// It is inflated if it is gzipped.
  CLSOLVE_API explicit input_stream(const std::filesystem::path& path, unpacking_rule rule = {});
  /// A part that is unpacked from `outer`, under the same rule.
  CLSOLVE_API input_stream(const input_stream& outer, std::string name, source bytes,
                           std::optional<std::int64_t> max_bytes);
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
  /// In bytes. For a pipe it rises as more is read.
  CLSOLVE_API std::int64_t unpacking_limit() const;
  /// Refuses a file whose contents take this many bytes, if that is past the limit.
  CLSOLVE_API void check_unpacked(std::int64_t bytes) const;

 private:
  void begin();
  /// Appends more of the input to `unread_`. False at the end.
  bool refill();

  std::string name_;
  std::shared_ptr<byte_source> file_;
  unpacking_rule rule_;
  source bytes_;
  std::int64_t bytes_read_ = 0;
  std::optional<std::int64_t> max_bytes_;
  std::unique_ptr<char[]> buffer_;  // NOLINT(*-avoid-c-arrays)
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

/// A sparse matrix as a file lists it. Unlike a `host_matrix`, it takes no memory for empty rows.
template <class T>
struct entry_list {
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::vector<triplet<T>> entries = {};
};

/// The host matrices are dense.
using stored_matrix = std::variant<host_matrix<double>, host_matrix<std::complex<double>>,
                                   entry_list<double>, entry_list<std::complex<double>>>;
CLSOLVE_API stored_matrix read_matrix_market(input_stream& in,
                                             const matrix_market_dialect& dialect);

}  // namespace clsolve::detail
