#pragma once

#include <zlib.h>

#include <cerrno>
#include <filesystem>
#include <memory>
#include <string>
#include <system_error>

namespace clsolve::detail {

struct gzip_closer {
  void operator()(gzFile file) const noexcept { gzclose(file); }
};

/// A zlib stream. It writes plain files as well as gzipped ones.
using gzip_file = std::unique_ptr<gzFile_s, gzip_closer>;

/// Takes a mode of `gzopen`. On failure the result is null and `errno` says why.
inline gzip_file open_gzip_file(const std::filesystem::path& path, const char* mode) {
#ifdef _WIN32
  return gzip_file(gzopen_w(path.c_str(), mode));
#else
  return gzip_file(gzopen(path.c_str(), mode));
#endif
}

inline std::string errno_message() { return std::generic_category().message(errno); }

/// A path for a message. `path::string()` throws on Windows for names outside the code page.
inline std::string display_name(const std::filesystem::path& path) {
  const auto name = path.u8string();
  return {name.begin(), name.end()};
}

}  // namespace clsolve::detail
