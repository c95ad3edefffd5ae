#include "io/byte_source.hpp"

#include "core/fail.hpp"
#include "core/gzip_file.hpp"

#include <algorithm>
#include <cstring>

namespace clsolve::detail {

byte_source::byte_source(const std::filesystem::path& path) : input_(std::size_t{1} << 16) {
  file_.open(path, std::ios::binary);
  if (!file_) {
    const auto cause = errno_message();
    fail(error_code::bad_file, "{}: cannot open: {}", display_name(path), cause);
  }
  std::error_code unknown;
  if (const auto size = std::filesystem::file_size(path, unknown); !unknown && size > 0)
    file_size_ = size;
  constexpr int gzip_only = 16;
  if (inflateInit2(&stream_, MAX_WBITS + gzip_only) != Z_OK) throw std::bad_alloc();
}

std::size_t byte_source::read(std::span<char> buffer) {
  stream_.next_out = reinterpret_cast<Bytef*>(buffer.data());
  stream_.avail_out = static_cast<uInt>(buffer.size());
  if (place_ == place::at_start) {
    gzipped_ = is_at_gzip_header();
    place_ = gzipped_ ? place::in_member : place::in_plain_file;
  }
  while (stream_.avail_out > 0 && place_ != place::at_end) {
    if (gzipped_) {
      inflate_some();
    } else {
      copy_some();
    }
  }
  return buffer.size() - stream_.avail_out;
}

bool byte_source::has_input(std::size_t count) {
  const std::size_t kept = stream_.avail_in;
  if (kept >= count) return true;
  if (kept > 0) std::memmove(input_.data(), stream_.next_in, kept);
  file_.read(input_.data() + kept, static_cast<std::streamsize>(input_.size() - kept));
  if (file_.bad()) throw std::runtime_error("cannot read: " + errno_message());
  stream_.next_in = reinterpret_cast<Bytef*>(input_.data());
  stream_.avail_in += static_cast<uInt>(file_.gcount());
  bytes_read_ += file_.gcount();
  return stream_.avail_in >= count;
}

bool byte_source::is_at_gzip_header() {
  return has_input(2) && stream_.next_in[0] == 0x1F && stream_.next_in[1] == 0x8B;
}

void byte_source::copy_some() {
  if (!has_input(1)) place_ = place::at_end;
  const uInt count = std::min(stream_.avail_in, stream_.avail_out);
  stream_.next_out = std::copy_n(stream_.next_in, count, stream_.next_out);
  stream_.avail_out -= count;
  stream_.next_in += count;
  stream_.avail_in -= count;
}

void byte_source::inflate_some() {
  if (place_ == place::after_member) {
    place_ = is_at_gzip_header() ? place::in_member : place::at_end;
    inflateReset(&stream_);
    return;
  }
  if (!has_input(1)) throw std::runtime_error("the gzip stream is cut short; fetch the file again");
  const int status = inflate(&stream_, Z_NO_FLUSH);
  if (status == Z_MEM_ERROR) throw std::bad_alloc();
  if (status != Z_OK && status != Z_STREAM_END)
    throw std::runtime_error("the gzip stream is corrupt; fetch the file again");
  if (status == Z_STREAM_END) place_ = place::after_member;
}

}  // namespace clsolve::detail
