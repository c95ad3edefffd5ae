#pragma once

// The only place that includes OpenCL's headers. CLHPP's inline functions change with its settings
// but keep their symbols, so an application's copy could replace ours when linked statically.
// Renaming its namespace keeps the two apart.

#define CL_TARGET_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120

#include <CL/opencl.h>

#define cl clsolve_cl
#include <CL/opencl.hpp>
#undef cl

#include <string>
#include <string_view>

namespace clsolve::detail {

namespace cl = ::clsolve_cl;

inline constexpr std::string_view pocl_platform = "Portable Computing Language";

/// Names the call and its status.
std::string failure_of(cl_int status, std::string_view call);
/// Throws an `error` that names `status`, the call that returned it, and any `details`.
[[noreturn]] void fail_opencl(cl_int status, std::string_view call, std::string_view details = {});

inline void check(cl_int status, std::string_view call) {
  if (status != CL_SUCCESS) fail_opencl(status, call);
}

/// One property of an OpenCL object.
template <cl_uint Name, class Object>
auto info(const Object& object) {
  cl_int status = CL_SUCCESS;
  auto value = object.template getInfo<Name>(&status);
  check(status, "querying an OpenCL object");
  return value;
}

/// The major number of an NVIDIA GPU's compute capability, and 0 for any other device.
int nvidia_architecture(const cl::Device& device);

}  // namespace clsolve::detail
