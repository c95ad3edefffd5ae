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

/// A context with the profile that the options name, or else the saved one if there is one. Unless
/// they say not to, it keeps its programs in the user's cache folder.
context tuned_context(const device& target, const solve_options& given);

/// PoCL compiles each kernel for its group's size when it runs, and again for any size when it is
/// saved. The first is about 5% faster in the CPU shape, which a small solve does not notice, so
/// for one this asks PoCL to use the second for both. `work` is the matrix's entries times the
/// right-hand sides. It must come before any use of OpenCL.
void prefer_quick_start(std::int64_t work);

}  // namespace clsolve::command
