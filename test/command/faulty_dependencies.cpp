// Preloaded into the command, to stand for the library that CLSOLVE_FAULT names.

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <new>
#include <string_view>

#define FORWARD(name) reinterpret_cast<decltype(&(name))>(dlsym(RTLD_NEXT, #name))

namespace {

bool has_fault(std::string_view name) {
  const char* chosen = std::getenv("CLSOLVE_FAULT");
  return chosen != nullptr && chosen == name;
}

int builds = 0;

/// The second build throws with the compiler's lock held, so a later call would hang.
void require_unlocked() {
  if (has_fault("compiler") && builds >= 2) std::abort();
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" int clBuildProgram(void* program, unsigned count, const void* devices, const char* flags,
                              void* notify, void* data) {
  require_unlocked();
  if (has_fault("compiler") && ++builds == 2) throw std::bad_alloc();
  return FORWARD(clBuildProgram)(program, count, devices, flags, notify, data);
}

extern "C" int clReleaseProgram(void* program) {
  unsigned references = 0;
  constexpr unsigned reference_count = 0x1160;
  using get_info = int (*)(void*, unsigned, std::size_t, void*, std::size_t*);
  reinterpret_cast<get_info>(dlsym(RTLD_NEXT, "clGetProgramInfo"))(
      program, reference_count, sizeof references, &references, nullptr);
  if (references == 1) require_unlocked();
  return FORWARD(clReleaseProgram)(program);
}

extern "C" int SCOTCH_numSizeof() {
  return FORWARD(SCOTCH_numSizeof)() * (has_fault("wide-scotch") ? 2 : 1);
}

extern "C" void SCOTCH_version(int* version, int* release, int* patch) {
  FORWARD(SCOTCH_version)(version, release, patch);
  if (has_fault("old-scotch")) *version = 6;
}

extern "C" int SCOTCH_graphOrder(void* graph, void* strategy, void* places, void* order,
                                 void* blocks, void* ranges, void* tree) {
  std::fputs("dissecting\n", stderr);
  return FORWARD(SCOTCH_graphOrder)(graph, strategy, places, order, blocks, ranges, tree);
}

extern "C" int pthread_setaffinity_np(pthread_t thread, std::size_t size,
                                      const cpu_set_t* set) noexcept {
  if (gettid() == getpid()) std::fputs("the main thread is pinned\n", stderr);
  return FORWARD(pthread_setaffinity_np)(thread, size, set);
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
