#pragma once

#include <filesystem>
#include <string>

#include "core/gzip_file.hpp"

namespace clsolve::detail {

/// A file beside `target`, which either replaces it or disappears. Where Linux allows, it has no
/// name until just before it replaces the target, so not even a killed process leaves it behind.
/// Failures throw `std::system_error`.
class temporary_file {
 public:
  explicit temporary_file(std::filesystem::path target);
  temporary_file(const temporary_file&) = delete;
  temporary_file& operator=(const temporary_file&) = delete;
  ~temporary_file();

  /// Creates the file, with the target's permissions. `encoding` is the end of a mode of `gzopen`.
  /// The result must be closed before anything else happens to the file.
  gzip_file create(const std::string& encoding);
  void replace_target();

  /// Whether `stop_writing_files` has been called. It is waiting for each to be destroyed.
  static bool are_stopped();
  /// Whether `path` is the name of such a file.
  static bool is_one(const std::filesystem::path& path);

 private:
  void choose_name();

  std::filesystem::path target_;
  std::filesystem::path name_;  ///< Empty while it has none.
  int descriptor_ = -1;         ///< Of a file that was created with no name.
};

}  // namespace clsolve::detail
