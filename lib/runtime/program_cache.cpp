#include "runtime/program_cache.hpp"

#include "codegen/generate.hpp"
#include "runtime/compiler.hpp"
#include "runtime/loop_watch.hpp"

namespace clsolve::detail {
namespace {

/// Fences across a device and Khronos's sub-groups came with OpenCL C 2.0, and are optional in 3.0.
/// The source checks.
std::string newest_language(const cl::Device& device) {
  if (info<CL_DEVICE_OPENCL_C_VERSION>(device).starts_with("OpenCL C 2.")) return "CL2.0";
  return info<CL_DEVICE_VERSION>(device).starts_with("OpenCL 3.") ? "CL3.0" : "CL1.2";
}

std::string flags_for(const generated_program& program, const cl::Device& device) {
  const auto gets = [&](std::string_view extension) {
    return program.wants_sub_groups &&
           info<CL_DEVICE_EXTENSIONS>(device).find(extension) != std::string::npos;
  };
  const bool intels = gets("cl_intel_subgroups");
  const bool khronos = !intels && gets("cl_khr_subgroups");
  const int arch = nvidia_architecture(device);
  // -w, because some drivers print warnings to the application's standard error.
  return "-w -cl-std=" +
         (program.needs_device_fence || khronos ? newest_language(device) : "CL1.2") +
         (intels || khronos ? " -DDEVICE_HAS_SUB_GROUPS" : "") +
         (arch > 0 ? fmt::format(" -DNVIDIA_ARCH={}", arch) : "");
}

cl::Program build(const cl::Context& context, const cl::Device& device,
                  const program_source& source, const std::string& flags) {
  require_compiler();
  cl_int status = CL_SUCCESS;
  cl::Program program(context, source.text, false, &status);
  check(status, "clCreateProgramWithSource");
  status = compile(program, device, flags);
  if (status != CL_SUCCESS)
    fail_opencl(status, "building " + source.name,
                program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device));
  return program;
}

}  // namespace

std::shared_ptr<program_cache> program_cache::of(const cl::Context& context,
                                                 const cl::Device& device) {
  // A live cache retains its context, so a handle here cannot have been reused for another.
  static std::map<std::pair<cl_context, cl_device_id>, std::weak_ptr<program_cache>> caches;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  std::erase_if(caches, [](const auto& item) { return item.second.expired(); });
  std::weak_ptr<program_cache>& known = caches[{context(), device()}];
  std::shared_ptr<program_cache> cache = known.lock();
  if (!cache) known = cache = std::make_shared<program_cache>(context, device);
  return cache;
}

program_cache::program_cache(cl::Context context, cl::Device device)
    : context_(std::move(context)),
      device_(std::move(device)),
      watches_loops_(cuts_loops_short(info<CL_DEVICE_NAME>(device_))) {}

program_cache::~program_cache() {
  if (!is_compiler_lost()) return;
  for (auto& [source, kept] : entries_) kept.program() = nullptr;
}

cl::Program program_cache::get(const program_key& key, const device_profile& profile,
                               program_store& disk) {
  generated_program generated = generate(key, profile);
  program_source& source = generated.source;
  if (watches_loops_) source.text = with_loops_watched(source.text);
  std::unique_lock table_lock(mutex_);
  entry& found = entries_[source.text];
  table_lock.unlock();

  const std::scoped_lock entry_lock(found.building);
  if (found.program() != nullptr) {
    count_hit();
    return found.program;
  }
  const std::string flags = flags_for(generated, device_);
  found.program = disk.load(source, flags);
  if (found.program() != nullptr) {
    ++loads_;
  } else {
    found.program = build(context_, device_, source, flags);
    ++builds_;
    disk.keep(source, flags, found.program);
  }
  return found.program;
}

}  // namespace clsolve::detail
