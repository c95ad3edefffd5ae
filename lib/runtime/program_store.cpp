#include "runtime/program_store.hpp"

#include "core/fail.hpp"
#include "runtime/compiler.hpp"

#include <algorithm>

namespace clsolve::detail {

program_store::program_store(cl::Context context, cl::Device device, const context_options& options)
    : context_(std::move(context)), device_(std::move(device)), log_(options.log) {
  if (options.cache_folder.empty()) return;
  folder_.emplace(options.cache_folder, options.cache_limit);
  const cl::Platform platform(info<CL_DEVICE_PLATFORM>(device_));
  driver_ = fmt::format("{}\n{}\n{}\n{}\n{}\n", info<CL_PLATFORM_NAME>(platform),
                        info<CL_PLATFORM_VERSION>(platform), info<CL_DEVICE_NAME>(device_),
                        info<CL_DEVICE_VERSION>(device_), info<CL_DRIVER_VERSION>(device_));
}

std::string program_store::key_of(const program_source& source, const std::string& flags) const {
  return fmt::format("{}{}\n{}", driver_, flags, source.text);
}

void program_store::report(std::string_view what, const std::exception& cause) const {
  const std::scoped_lock lock(guard_);
  if (log_) untold_.push_back(fmt::format("{}: {}", what, cause.what()));
}

void program_store::tell_log() {
  std::vector<std::string> lines;
  {
    const std::scoped_lock lock(guard_);
    lines.swap(untold_);
  }
  for (const std::string& line : lines) log_(line);
}

cl::Program program_store::load(const program_source& source, const std::string& flags) const try {
  const auto binary = folder_ ? folder_->read(source.name, key_of(source, flags)) : std::nullopt;
  if (!binary) return {};
  require_compiler();
  cl_int status = CL_SUCCESS;
  cl::Program program(context_, {device_}, {{binary->begin(), binary->end()}}, nullptr, &status);
  check(status, "clCreateProgramWithBinary");
  check(compile(program, device_, flags), "clBuildProgram");
  return program;
} catch (const std::exception& e) {
  report("a cached program is built again", e);
  return {};
}

bool program_store::has(const program_source& source, const std::string& flags) const try {
  return folder_ && folder_->read(source.name, key_of(source, flags));
} catch (const std::exception&) {
  return false;
}

void program_store::keep(const program_source& source, const std::string& flags,
                         const cl::Program& program, bool must) try {
  if (!folder_ || !(can_write_ || must)) return;
  // There is a binary for each device of the context, but it was built for only one.
  const auto binaries = binaries_of(program);
  const auto built = std::ranges::find_if(binaries, [](const auto& b) { return !b.empty(); });
  require(built != binaries.end(), "the driver gives no binaries");
  folder_->write(source.name, key_of(source, flags), std::string(built->begin(), built->end()));
} catch (const std::exception& e) {
  if (must) throw;
  if (can_write_.exchange(false)) report("programs are not being cached", e);
}

}  // namespace clsolve::detail
