#include "core/output_file.hpp"

#include <clsolve/detail/files.hpp>
#include "core/fail.hpp"

namespace clsolve::detail {
namespace {

namespace fs = std::filesystem;

/// Whether a path stands for an open descriptor, which may lead to a regular file that the shell
/// has open. `/dev/stdout` is a link to such a path.
bool is_descriptor(const fs::path& path) {
  std::error_code ignored;
  const auto folder = fs::canonical(path.parent_path(), ignored).generic_u8string();
  return folder == u8"/dev/fd" || folder.starts_with(u8"/proc/");
}

/// The regular file that `path` leads to, which need not exist. Empty if it leads to anything else.
fs::path replaceable_target(const fs::path& path) {
  std::error_code error;
  const auto type = fs::status(path, error).type();
  if (type != fs::file_type::regular && type != fs::file_type::not_found) return {};
  if (is_descriptor(path)) return {};
  const auto link = fs::read_symlink(path, error);
  return error ? path : replaceable_target(path.parent_path() / link);
}

}  // namespace

output_file::output_file(const fs::path& path) : path_(path) {
  // In a mode of gzopen, T writes plain text.
  const std::string encoding = path.extension() == ".gz" ? "b" : "bT";
  const fs::path target = replaceable_target(path);
  if (target.empty()) {
    file_ = open_gzip_file(path, ("a" + encoding).c_str());
    if (!file_) fail(errno_message());
    return;
  }

  std::error_code ignored;
  const auto old = fs::status(target, ignored);
  if (fs::exists(old) && (old.permissions() & fs::perms::owner_write) == fs::perms::none)
    fail("the file is read-only");
  try {
    file_ = temporary_.emplace(target).create(encoding);
  } catch (const std::system_error& e) {
    fail(e.code().message());
  }
}

void output_file::commit() try {
  flush();
  if (gzclose(file_.release()) != Z_OK) fail(errno_message());
  if (temporary_) temporary_->replace_target();
} catch (const std::system_error& e) {
  fail(e.code().message());
}

void output_file::flush() {
  if (temporary_ && temporary_file::are_stopped()) fail("the process is ending");
  if (gzfwrite(text_.data(), 1, text_.size(), file_.get()) != text_.size()) fail(errno_message());
  text_.clear();
}

void output_file::fail(std::string_view cause) const {
  detail::fail(error_code::bad_file, "{}: cannot write: {}", display_name(path_), cause);
}

void write_whole_file(const fs::path& path, std::string_view text) {
  output_file out(path);
  out.print("{}", text);
  out.commit();
}

void check_writable(const fs::path& path) { const output_file discarded(path); }

}  // namespace clsolve::detail
