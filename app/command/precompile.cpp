#include <clsolve/precompile.hpp>

#include "command/commands.hpp"
#include "command/console.hpp"
#include "command/signals.hpp"
#include "command/user_files.hpp"

namespace clsolve::command {
namespace {

/// In the order of `type_names`.
constexpr std::array for_type{precompile<float>, precompile<double>,
                              precompile<std::complex<float>>, precompile<std::complex<double>>};

void show_progress(const std::string& type, std::int64_t done, std::int64_t count) {
  if (is_terminal(stderr) && !is_signalled())
    fmt::print(stderr, "\r\x1b[Kcompiling for {}: step {} of {}", type, done, count);
}

}  // namespace

void run_precompile(const precompile_request& request) {
  const std::filesystem::path folder =
      request.folder.empty() ? user_cache_folder() : std::filesystem::path(request.folder);
  if (folder.empty())
    refuse(
        "there is no cache to fill: give --cache-folder, or set HOME and unset CLSOLVE_NO_CACHE");
  const context ctx = tuned_context(
      find_device(request.device), {.profile_file = request.profile, .cache_folder = folder}, true);
  std::vector<kernel_set> sets;
  sets.reserve(request.sets.size());
  for (const std::string& name : request.sets)
    sets.push_back(named<kernel_set>(kernel_set_names(), name));
  std::vector<std::string> types = request.types;
  if (types.empty()) types = {ctx.device().supports_double() ? "double" : "float"};

  stopwatch watch;
  for (const std::string& type : types) {
    const precompile_options options{.index = request.index,
                                     .progress =
                                         [&](std::int64_t done, std::int64_t count) {
                                           show_progress(type, done, count);
                                           return true;
                                         },
                                     .must_save = true};
    for_type.at(named<std::size_t>(type_names, type))(ctx, sets, options).get();
    clear_progress();
  }
  fmt::print("{} programs for {} are in {}; {} had to be compiled, in {:.0f} s\n",
             ctx.statistics().builds() + ctx.statistics().loads(), ctx.device().name(),
             folder.string(), ctx.statistics().builds(), watch.lap());
}

}  // namespace clsolve::command
