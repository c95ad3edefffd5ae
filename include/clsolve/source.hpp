#pragma once

#include <clsolve/device.hpp>

#include <string>
#include <vector>

namespace clsolve {

/// One of the OpenCL programs that the library can build. Names and text may change in any release.
struct program_source {
  /// The family, then what it is specialised for, such as `gemm.double.column.column`.
  std::string name;
  /// Self-contained OpenCL C 1.2, exactly as it is given to the driver.
  std::string text;
};

/// Generates every program for one scalar type, with each operand layout and index type.
/// It needs no device. Throws `error` if the profile is not valid or `scalar` is an index type.
CLSOLVE_API std::vector<program_source> generate_sources(const device_profile& profile,
                                                         element_type scalar);

}  // namespace clsolve
