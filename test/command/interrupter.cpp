// Preloaded, this sends the process signal number $CLSOLVE_SIGNAL when it first calls
// $CLSOLVE_SIGNAL_AT, which is gzfwrite or rename, for a file. With $CLSOLVE_NAMED_FILES, it also
// refuses files with no name, as NFS does.

#include <dlfcn.h>
#include <linux/fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>
#include <cstdlib>
#include <cstring>

// The C library's own headers would declare what this file defines.
extern "C" int kill(pid_t process, int number) noexcept;

namespace {

template <class Function>
Function* original(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

void interrupt_at(const char* call) {
  const char* chosen = std::getenv("CLSOLVE_SIGNAL_AT");
  const char* number = std::getenv("CLSOLVE_SIGNAL");
  static bool sent = false;
  if (sent || chosen == nullptr || number == nullptr || std::strcmp(call, chosen) != 0) return;
  sent = true;
  kill(getpid(), std::atoi(number));
  // Another thread takes the signal meanwhile.
  usleep(500'000);
}

}  // namespace

extern "C" std::size_t gzfwrite(const void* data, std::size_t size, std::size_t count, void* file) {
  interrupt_at(__func__);
  return original<decltype(gzfwrite)>(__func__)(data, size, count, file);
}

extern "C" int rename(const char* from, const char* to) {
  if (std::strstr(from, ".clsolve-") != nullptr) interrupt_at(__func__);
  return original<decltype(rename)>(__func__)(from, to);
}

extern "C" int open(const char* path, int flags, ...) {
  const bool unnamed = (flags & O_TMPFILE) == O_TMPFILE;
  if (unnamed && std::getenv("CLSOLVE_NAMED_FILES") != nullptr) {
    errno = EOPNOTSUPP;
    return -1;
  }
  std::va_list more;
  va_start(more, flags);
  const unsigned mode = unnamed || (flags & O_CREAT) != 0 ? va_arg(more, unsigned) : 0;
  va_end(more);
  return original<decltype(open)>(__func__)(path, flags, mode);
}
