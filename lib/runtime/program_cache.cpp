#include "runtime/program_cache.hpp"

#include "codegen/generate.hpp"
#include "runtime/compiler.hpp"
#include "runtime/loop_watch.hpp"
#include "runtime/pocl.hpp"

#include <sstream>

namespace clsolve::detail {
namespace {

/// Fences across a device and Khronos's sub-groups came with OpenCL C 2.0, and are optional in 3.0.
/// The source checks.
std::string newest_language(const cl::Device& device) {
  if (info<CL_DEVICE_OPENCL_C_VERSION>(device).starts_with("OpenCL C 2.")) return "CL2.0";
  return info<CL_DEVICE_VERSION>(device).starts_with("OpenCL 3.") ? "CL3.0" : "CL1.2";
}

constexpr std::string_view with_sub_groups = " -DDEVICE_HAS_SUB_GROUPS";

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
         std::string(intels || khronos ? with_sub_groups : "") +
         (arch > 0 ? fmt::format(" -DNVIDIA_ARCH={}", arch) : "");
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
      watches_loops_(cuts_loops_short(info<CL_DEVICE_NAME>(device_))),
      is_pocl_(is_pocl(device_)) {
  cl_int status = CL_SUCCESS;
  if (is_pocl_) own_queue_ = cl::CommandQueue(context_, device_, 0, &status);
  check(status, "clCreateCommandQueue");
}

program_cache::~program_cache() {
  if (!is_compiler_lost()) return;
  for (auto& [text, kept] : entries_) kept.program_() = nullptr;
}

program_cache::entry& program_cache::find(const program_key& key, const device_profile& profile) {
  generated_program generated = generate(key, profile);
  const std::scoped_lock lock(mutex_);
  keys_.insert(key);
  entry& found = entries_[generated.source.text];
  if (!found.source_.text.empty()) return found;
  std::string& text = generated.source.text;
  if (watches_loops_) text = with_loops_watched(text);
  if (is_pocl_) text = adapted_to_pocl(text);
  found.flags_ = flags_for(generated, device_);
  found.takes_short_header_ = is_pocl_ && found.flags_.find(with_sub_groups) == std::string::npos;
  found.takes_idle_launches_ = is_pocl_ && profile.shape == kernel_shape::cpu;
  found.source_ = std::move(generated.source);
  return found;
}

bool program_cache::knows(const program_key& key) {
  const std::scoped_lock lock(mutex_);
  return keys_.contains(key);
}

bool program_cache::is_ready(entry& program, std::string_view kernel) {
  const std::unique_lock lock(program.building_, std::try_to_lock);
  return lock && program.program_() != nullptr &&
         (!program.takes_idle_launches_ || program.compiled_kernels_.contains(kernel));
}

cl::Program program_cache::from_source(const entry& program) const {
  const auto attempt = [&](const std::string& flags) {
    require_compiler();
    cl_int status = CL_SUCCESS;
    cl::Program made(context_, program.source_.text, false, &status);
    check(status, "clCreateProgramWithSource");
    status = compile(made, device_, flags);
    return std::pair(made, status);
  };
  // A later PoCL may arrange its headers in another way.
  if (program.takes_short_header_)
    if (auto [made, status] = attempt(program.flags_ + std::string(without_pocl_header));
        status != CL_BUILD_PROGRAM_FAILURE) {
      check(status, "clBuildProgram");
      return made;
    }
  auto [made, status] = attempt(program.flags_);
  if (status != CL_SUCCESS)
    fail_opencl(status, "building " + program.name(),
                made.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_));
  return made;
}

void program_cache::build_once(entry& program, program_store& disk) {
  if (program.program_() != nullptr) return;
  program.program_ = disk.load(program.source_, program.flags_);
  if (program.program_() != nullptr) {
    ++loads_;
    return;
  }
  program.program_ = from_source(program);
  ++builds_;
  // To give a binary, PoCL would compile every kernel in a second form.
  if (!is_pocl_) disk.keep(program.source_, program.flags_, program.program_);
}

void program_cache::build(entry& program, program_store& disk) {
  const std::scoped_lock lock(program.building_);
  build_once(program, disk);
}

cl::Kernel program_cache::kernel(entry& program, std::string_view name, program_store& disk) {
  const std::scoped_lock lock(program.building_);
  if (program.program_() != nullptr) count_hit();
  build_once(program, disk);
  cl_int status = CL_SUCCESS;
  cl::Kernel made(program.program_, std::string(name).c_str(), &status);
  check(status, "clCreateKernel");
  if (program.takes_idle_launches_ && !program.compiled_kernels_.contains(name)) {
    compile_by_idle_launch(own_queue_, made);
    program.compiled_kernels_.emplace(name);
  }
  return made;
}

void program_cache::compile_kernels(entry& program, program_store& disk) {
  build(program, disk);
  if (!program.takes_idle_launches_) return;
  std::istringstream names(info<CL_PROGRAM_KERNEL_NAMES>(program.program_));
  for (std::string name; std::getline(names, name, ';');) kernel(program, name, disk);
}

void program_cache::save(entry& program, program_store& disk, bool must) {
  const std::scoped_lock lock(program.building_);
  if (!disk.has(program.source_, program.flags_))
    disk.keep(program.source_, program.flags_, program.program_, must);
}

}  // namespace clsolve::detail
