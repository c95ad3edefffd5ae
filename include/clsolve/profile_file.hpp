#pragma once

#include <clsolve/device.hpp>

#include <filesystem>

// A profile on disk, as `clsolve tune` saves it: JSON that names its version, device and driver.

namespace clsolve {

/// Replaces the file whole or not at all. Throws `error_code::bad_file` if it cannot.
CLSOLVE_API void write_profile(const std::filesystem::path& path, const device& target,
                               const device_profile& profile);

/// Fields that the file lacks get the device's defaults. Throws `error_code::bad_file` if it is
/// missing, damaged, of a later version, or for another device or driver.
CLSOLVE_API device_profile read_profile(const std::filesystem::path& path, const device& target);

}  // namespace clsolve
