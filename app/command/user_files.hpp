#pragma once

#include <clsolve/context.hpp>

#include "command/commands.hpp"

#include <filesystem>

namespace clsolve::command {

/// Where `tune` saves this device's profile, in the user's configuration folder. Empty if there is
/// no such folder.
std::filesystem::path saved_profile_path(const device& target);

/// Whether the environment forces a shape or a profile.
bool is_profile_forced();

/// A context with the profile that the options name, or else the saved one if there is one. If it
/// `caches`, it keeps its programs in their folder, or else in the user's.
context tuned_context(const device& target, context_options options, bool caches);

}  // namespace clsolve::command
