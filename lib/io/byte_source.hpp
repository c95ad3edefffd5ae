#pragma once

#include <zlib.h>

#include <filesystem>
#include <fstream>
#include <optional>
#include <span>
#include <vector>

namespace clsolve::detail {

/// The bytes of a file or pipe, inflated if it is gzipped. A failed read throws
/// `std::runtime_error`, to which the caller can add its place in the file.
///
/// `gzread` will not do. It takes a stream that is cut where a read ends for a whole one, and from
/// zlib 1.3.2 the way round that refuses whole ones.
class byte_source {
 public:
  explicit byte_source(const std::filesystem::path& path);
  byte_source(const byte_source&) = delete;
  byte_source& operator=(const byte_source&) = delete;
  ~byte_source() { inflateEnd(&stream_); }

  /// Fills `buffer` unless the file ends first, and returns how many bytes it got.
  std::size_t read(std::span<char> buffer);

  /// Known after the first read.
  bool is_gzipped() const { return gzipped_; }
  /// Nothing for a pipe.
  std::optional<std::int64_t> file_size() const { return file_size_; }
  /// The file's size, or as much of a pipe as has been read.
  std::int64_t stored_bytes() const { return file_size_.value_or(bytes_read_); }

 private:
  /// Whether that many bytes of the file are waiting, after reading more if need be.
  bool has_input(std::size_t count);
  bool is_at_gzip_header();
  void copy_some();
  void inflate_some();

  std::ifstream file_;
  std::optional<std::int64_t> file_size_;
  std::int64_t bytes_read_ = 0;
  std::vector<char> input_;
  z_stream stream_{};
  bool gzipped_ = false;
  /// A gzip file is one or more members, and whatever follows them is ignored.
  enum class place { at_start, in_plain_file, in_member, after_member, at_end };
  place place_ = place::at_start;
};

}  // namespace clsolve::detail
