#include "io/output_file.hpp"

#include <random>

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

output_file::output_file(const fs::path& path) : path_(path), target_(replaceable_target(path)) {
  // In a mode of gzopen, T writes plain text and x insists on a new file.
  const std::string encoding = path.extension() == ".gz" ? "b" : "bT";
  if (target_.empty()) {
    file_ = open_gzip_file(path, ("a" + encoding).c_str());
    if (!file_) fail(errno_message());
    return;
  }

  std::error_code ignored;
  const auto old = fs::status(target_, ignored);
  if (fs::exists(old) && (old.permissions() & fs::perms::owner_write) == fs::perms::none)
    fail("the file is read-only");
  std::random_device random;
  temporary_ = target_.parent_path() / fmt::format(".clsolve-{:08x}{:08x}.tmp", random(), random());
  file_ = open_gzip_file(temporary_, ("wx" + encoding).c_str());
  if (!file_) fail(errno_message());
  // Some file systems have no permissions to set.
  if (fs::exists(old)) fs::permissions(temporary_, old.permissions(), ignored);
}

output_file::~output_file() {
  file_.reset();
  std::error_code ignored;
  if (!temporary_.empty()) fs::remove(temporary_, ignored);
}

void output_file::commit() {
  flush();
  if (gzclose(file_.release()) != Z_OK) fail(errno_message());
  if (temporary_.empty()) return;
  std::error_code error;
  fs::rename(temporary_, target_, error);
  if (error) fail(error.message());
  temporary_.clear();
}

bool output_file::is_temporary(const fs::path& path) {
  return path.filename().u8string().starts_with(u8".clsolve-") && path.extension() == ".tmp";
}

void output_file::flush() {
  if (gzfwrite(text_.data(), 1, text_.size(), file_.get()) != text_.size()) fail(errno_message());
  text_.clear();
}

void output_file::fail(std::string_view cause) const {
  detail::fail(error_code::bad_file, "{}: cannot write: {}", display_name(path_), cause);
}

}  // namespace clsolve::detail
