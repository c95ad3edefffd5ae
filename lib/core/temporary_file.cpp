#include "core/temporary_file.hpp"

#include <clsolve/detail/files.hpp>

#include <fmt/format.h>

#include <atomic>
#include <random>
#include <thread>

#ifdef __linux__
#include <fcntl.h>
#include <unistd.h>
#endif

namespace clsolve::detail {
namespace {

namespace fs = std::filesystem;

// A writer counts its file and then reads the flag, and a stopper does the reverse, so one of them
// sees the other. Neither has a destructor, so files can still be written while the process exits.
std::atomic<int> named_temporaries = 0;
std::atomic<bool> writing_stopped = false;

[[noreturn]] void throw_errno() { throw std::system_error(errno, std::generic_category()); }

void check_not_stopped() {
  if (writing_stopped) throw std::system_error(std::make_error_code(std::errc::operation_canceled));
}

fs::path descriptor_path(int descriptor) { return fmt::format("/proc/self/fd/{}", descriptor); }

#if defined(__linux__) && defined(O_TMPFILE)

void close_unnamed(int descriptor) { close(descriptor); }

/// Gives -1 if the file system has no such files, or if there is no `/proc` to name one through.
int open_unnamed(const fs::path& folder) {
  const int descriptor =
      open(folder.empty() ? "." : folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  if (descriptor < 0 || access(descriptor_path(descriptor).c_str(), W_OK) == 0) return descriptor;
  close(descriptor);
  return -1;
}

void link_unnamed(int descriptor, const fs::path& name) {
  const fs::path file = descriptor_path(descriptor);
  if (linkat(AT_FDCWD, file.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) != 0) throw_errno();
}

#else

void close_unnamed(int /*descriptor*/) {}
int open_unnamed(const fs::path& /*folder*/) { return -1; }
void link_unnamed(int /*descriptor*/, const fs::path& /*name*/) {}

#endif

}  // namespace

temporary_file::temporary_file(fs::path target) : target_(std::move(target)) {}

temporary_file::~temporary_file() {
  if (descriptor_ >= 0) close_unnamed(descriptor_);
  if (name_.empty()) return;
  std::error_code renamed;
  fs::remove(name_, renamed);
  --named_temporaries;
}

gzip_file temporary_file::create(const std::string& encoding) {
  descriptor_ = open_unnamed(target_.parent_path());
  const bool unnamed = descriptor_ >= 0;
  if (!unnamed) choose_name();
  const fs::path path = unnamed ? descriptor_path(descriptor_) : name_;
  // In a mode of gzopen, x insists on a new file.
  gzip_file file = open_gzip_file(path, ((unnamed ? "w" : "wx") + encoding).c_str());
  if (!file) throw_errno();
  // Some file systems have no permissions to set.
  std::error_code ignored;
  const fs::file_status old = fs::status(target_, ignored);
  if (fs::exists(old)) fs::permissions(path, old.permissions(), ignored);
  return file;
}

void temporary_file::replace_target() {
  // A link cannot replace a file, so this takes a name of its own first.
  if (descriptor_ >= 0) {
    choose_name();
    link_unnamed(descriptor_, name_);
  }
  check_not_stopped();
  fs::rename(name_, target_);
}

void temporary_file::choose_name() {
  std::random_device random;
  name_ = target_.parent_path() / fmt::format(".clsolve-{:08x}{:08x}.tmp", random(), random());
  ++named_temporaries;
  check_not_stopped();
}

bool temporary_file::are_stopped() { return writing_stopped; }

bool temporary_file::is_one(const fs::path& path) {
  return path.filename().u8string().starts_with(u8".clsolve-") && path.extension() == ".tmp";
}

void stop_writing_files() noexcept {
  writing_stopped = true;
  while (named_temporaries > 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

}  // namespace clsolve::detail
