#include "command/user_files.hpp"

#include "command/console.hpp"

#include <cstdlib>

namespace clsolve::command {
namespace {

namespace fs = std::filesystem;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

/// The command's own folder in the one that the desktop or Windows names, or else in the home.
fs::path configuration_folder() {
  for (const char* name : {"XDG_CONFIG_HOME", "APPDATA"})
    if (!variable(name).empty()) return fs::path(variable(name)) / "clsolve";
  return variable("HOME").empty() ? fs::path() : fs::path(variable("HOME")) / ".config" / "clsolve";
}

}  // namespace

fs::path saved_profile_path(const device& target) {
  std::string name = target.platform() + '-' + target.name();
  for (char& c : name) c = std::isalnum(static_cast<unsigned char>(c)) != 0 ? c : '-';
  const fs::path folder = configuration_folder();
  return folder.empty() ? folder : folder / (name + ".json");
}

bool is_profile_forced() {
  return !variable("CLSOLVE_SHAPE").empty() || !variable("CLSOLVE_PROFILE").empty();
}

context tuned_context(const device& target, context_options options, bool caches) {
  options.log = [](const std::string& line) { fmt::print(stderr, "clsolve: warning: {}\n", line); };
  if (options.cache_folder.empty()) options.cache_folder = user_cache_folder();
  if (!caches) options.cache_folder.clear();
  std::error_code absent;
  if (options.profile_file.empty() && !is_profile_forced() &&
      fs::exists(saved_profile_path(target), absent))
    options.profile_file = saved_profile_path(target);
  return context::create(target, options);
}

}  // namespace clsolve::command
