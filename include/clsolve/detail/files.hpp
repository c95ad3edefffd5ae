#pragma once

#include <clsolve/detail/export.hpp>

#include <filesystem>
#include <string_view>

// How the library writes files, for clsolve's own programs. This is no part of the API.

namespace clsolve::detail {

/// Replaces the file with `text`, or throws and leaves it as it was.
CLSOLVE_API void write_whole_file(const std::filesystem::path& path, std::string_view text);

/// Throws if the file could not be replaced, and changes nothing.
CLSOLVE_API void check_writable(const std::filesystem::path& path);

/// For a process that is about to end. Makes every write that would replace a file fail from now
/// on, and returns once none has a temporary name. Call it on a thread that is not writing.
CLSOLVE_API void stop_writing_files() noexcept;

}  // namespace clsolve::detail
