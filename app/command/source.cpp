#include <clsolve/source.hpp>

#include <clsolve/detail/files.hpp>
#include "command/commands.hpp"
#include "command/console.hpp"

#include <filesystem>

namespace clsolve::command {
namespace {

device_profile profile_for(const source_options& options) {
  if (!options.profile.empty()) return default_profile(options.profile);
  const device target = find_device(options.device);
  if (options.shape.empty()) return target.profile();
  return target.profile(options.shape == "cpu" ? kernel_shape::cpu : kernel_shape::gpu);
}

void save(const program_source& source, const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  const std::filesystem::path path = folder / (source.name + ".cl");
  detail::write_whole_file(path, source.text);
  fmt::print("{}\n", path.string());
}

}  // namespace

void run_source(const source_options& options) {
  auto sources =
      generate_sources(profile_for(options), named<element_type>(type_names, options.type));
  std::erase_if(sources, [&](const auto& s) { return !s.name.starts_with(options.name); });
  if (sources.empty())
    refuse("no {} program's name starts with '{}'; --list shows the names", options.type,
           options.name);
  for (const program_source& source : sources) {
    if (options.folder.empty()) {
      fmt::print("{}\n", options.list ? source.name : source.text);
    } else {
      save(source, options.folder);
    }
  }
}

}  // namespace clsolve::command
