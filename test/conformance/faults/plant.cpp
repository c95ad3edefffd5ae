// Linked into a copy of the harness, or preloaded, this replaces the text $CLSOLVE_FAULT_FIND by
// $CLSOLVE_FAULT_PLANT in each program on its way to the driver.

#include <clsolve/types.hpp>

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <string>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" void* clCreateProgramWithSource(cl_context context, unsigned count, const char** texts,
                                           const std::size_t* lengths, int* status) {
  static const auto create =
      reinterpret_cast<decltype(&clCreateProgramWithSource)>(dlsym(RTLD_NEXT, __func__));
  const char* find = std::getenv("CLSOLVE_FAULT_FIND");
  const char* plant = std::getenv("CLSOLVE_FAULT_PLANT");
  std::string text = texts[0];
  const std::size_t at = find == nullptr || plant == nullptr ? std::string::npos : text.find(find);
  if (at == std::string::npos) return create(context, count, texts, lengths, status);

  std::fputs("a fault was planted\n", stderr);
  const char* changed = text.replace(at, std::string(find).size(), plant).c_str();
  return create(context, 1, &changed, nullptr, status);
}
