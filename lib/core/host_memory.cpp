#include "core/host_memory.hpp"

#include "core/fail.hpp"

#ifndef _WIN32
#include <sys/mman.h>
#include <sys/resource.h>
#endif

namespace clsolve::detail {

#ifdef _WIN32

bool is_host_memory_limited() { return false; }
bool has_host_room(extent /*bytes*/) { return true; }

#else

bool is_host_memory_limited() {
  rlimit addresses{};
  rlimit data{};
  getrlimit(RLIMIT_AS, &addresses);
  getrlimit(RLIMIT_DATA, &data);
  return addresses.rlim_cur != RLIM_INFINITY || data.rlim_cur != RLIM_INFINITY;
}

bool has_host_room(extent bytes) {
  void* untouched = mmap(nullptr, to_size(bytes), PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return untouched != MAP_FAILED && munmap(untouched, to_size(bytes)) == 0;
}

#endif

void require_host_room(extent bytes, std::string_view for_what) {
  if (!has_host_room(bytes))
    fail(error_code::out_of_memory, "out of memory: the host cannot spare {} MiB for {}",
         bytes / mebibyte, for_what);
}

}  // namespace clsolve::detail
