#include "runtime/fallback_driver.hpp"

#include "core/environment.hpp"
#include "core/fail.hpp"

#ifndef _WIN32
#include <dlfcn.h>
#endif

namespace clsolve::detail {

std::vector<cl::Platform> platforms_of_fallback_driver() {
#ifdef _WIN32
  return {};
#else
  const std::string path(environment("CLSOLVE_FALLBACK_DRIVER"));
  if (path.empty()) return {};
  // As with a loader, the driver is never unloaded, and its objects say where their calls go.
  void* const driver = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (driver == nullptr)
    fail(error_code::no_device, "the fallback OpenCL driver cannot be loaded: {}", dlerror());
  const auto find =
      reinterpret_cast<void* (*)(const char*)>(dlsym(driver, "clGetExtensionFunctionAddress"));
  const auto list = reinterpret_cast<decltype(&clGetPlatformIDs)>(
      find == nullptr ? nullptr : find("clIcdGetPlatformIDsKHR"));
  if (list == nullptr)
    fail(error_code::no_device, "{}, from CLSOLVE_FALLBACK_DRIVER, is not an OpenCL driver", path);
  cl_platform_id platform = nullptr;
  if (list(1, &platform, nullptr) != CL_SUCCESS) return {};
  return {cl::Platform(platform)};
#endif
}

}  // namespace clsolve::detail
