#pragma once

#include <clsolve/context.hpp>

#include <filesystem>

namespace clsolve::command {

/// Where `tune` saves this device's profile, in the user's configuration folder. Empty if there is
/// no such folder.
std::filesystem::path saved_profile_path(const device& target);

/// Whether the environment forces a shape or a profile.
bool is_profile_forced();

/// A context with the profile in `file` or, if that is empty, the saved one if there is one.
/// If `cached`, it keeps its programs in the user's cache folder.
context tuned_context(const device& target, const std::string& file, bool cached);

}  // namespace clsolve::command
