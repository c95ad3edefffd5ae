#include "command/saved_profile.hpp"

#include "command/console.hpp"

#include <cstdlib>

namespace clsolve::command {
namespace {

namespace fs = std::filesystem;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

fs::path configuration_folder() {
  for (const char* name : {"XDG_CONFIG_HOME", "APPDATA"})
    if (!variable(name).empty()) return variable(name);
  return variable("HOME").empty() ? fs::path() : fs::path(variable("HOME")) / ".config";
}

}  // namespace

fs::path saved_profile_path(const device& target) {
  std::string name = target.platform() + '-' + target.name();
  for (char& c : name) c = std::isalnum(static_cast<unsigned char>(c)) != 0 ? c : '-';
  const fs::path folder = configuration_folder();
  return folder.empty() ? folder : folder / "clsolve" / (name + ".json");
}

bool is_profile_forced() {
  return !variable("CLSOLVE_SHAPE").empty() || !variable("CLSOLVE_PROFILE").empty();
}

context tuned_context(const device& target, const std::string& file) {
  context_options options{.profile_file = file, .log = [](const std::string& line) {
                            fmt::print(stderr, "clsolve: warning: {}\n", line);
                          }};
  std::error_code absent;
  if (file.empty() && !is_profile_forced() && fs::exists(saved_profile_path(target), absent))
    options.profile_file = saved_profile_path(target);
  return context::create(target, options);
}

}  // namespace clsolve::command
