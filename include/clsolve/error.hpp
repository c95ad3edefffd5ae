#pragma once

#include <clsolve/detail/export.hpp>

#include <stdexcept>
#include <string>

namespace clsolve {

/// What kind of thing went wrong.
enum class error_code {
  invalid_argument,   ///< The call is wrong: extents that do not match, a malformed matrix.
  bad_file,           ///< A file cannot be read, written or understood.
  unsupported,        ///< The device or the library lacks something that the call needs.
  no_device,          ///< There is no OpenCL device, or none that matches.
  out_of_memory,      ///< The device or the host cannot hold it.
  opencl_failure,     ///< An OpenCL call failed. The message has its status and any build log.
  numerical_failure,  ///< `require_ok()` failed, or a matrix is structurally singular.
  cancelled,          ///< The callback of a sparse analysis or factorization asked for that.
  ill_conditioned     ///< `require_ok()` failed, though x was delivered: it may be inaccurate.
};

/// The one exception type of the library.
class CLSOLVE_API error : public std::runtime_error {
 public:
  error(error_code code, const std::string& message, int opencl_status = 0)
      : std::runtime_error(message), code_(code), opencl_status_(opencl_status) {}

  error_code code() const noexcept { return code_; }
  /// The failed OpenCL call's status, or 0 (`CL_SUCCESS`) if there was none.
  int opencl_status() const noexcept { return opencl_status_; }

 private:
  error_code code_;
  int opencl_status_;
};

}  // namespace clsolve
