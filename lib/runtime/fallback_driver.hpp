#pragma once

#include "runtime/opencl.hpp"

namespace clsolve::detail {

/// The platforms of the driver whose library `CLSOLVE_FALLBACK_DRIVER` names, if it names one.
/// Throws `error_code::no_device` if that cannot be loaded.
std::vector<cl::Platform> platforms_of_fallback_driver();

}  // namespace clsolve::detail
