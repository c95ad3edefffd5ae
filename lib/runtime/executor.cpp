#include "runtime/executor.hpp"

#include <clsolve/profile_file.hpp>

#include "codegen/tuning.hpp"
#include "core/fail.hpp"
#include "core/host_memory.hpp"
#include "runtime/command_queue.hpp"
#include "runtime/kernel_table.hpp"

#include <chrono>

namespace clsolve::detail {
namespace {

device_profile checked_for(const device& target, const device_profile& profile) {
  validate(profile);
  const cl::Device handle(target.handle(), true);
  require(to_size(profile.local_memory) <= info<CL_DEVICE_LOCAL_MEM_SIZE>(handle),
          "the profile's local_memory is {}, more than the device has", profile.local_memory);
  require_groups_within(profile, static_cast<extent>(info<CL_DEVICE_MAX_WORK_GROUP_SIZE>(handle)),
                        "more than the device allows");
  return profile;
}

device_profile chosen_profile(const device& target, const context_options& options) {
  if (options.profile) return checked_for(target, *options.profile);
  try {
    if (!options.profile_file.empty())
      return checked_for(target, read_profile(options.profile_file, target));
  } catch (const error& e) {
    if (options.log) options.log(fmt::format("the tuned profile is ignored: {}", e.what()));
  }
  return checked_for(target, target.profile());
}

}  // namespace

executor::executor(cl_command_queue queue, bool made_queue, const context_options& options)
    : queue_(std::make_unique<command_queue>(queue, made_queue, options.timings, workspace_)),
      device_(queue_->device()()),
      profile_(chosen_profile(device_, options)),
      options_(options),
      has_limited_host_(device_.kind() == device_kind::cpu && is_host_memory_limited()) {
  options_.profile = profile_;
  kernels_ = std::make_unique<kernel_table>(queue_->context(), queue_->device(), options);
#ifndef CLSOLVE_WITH_CLBLAST
  if (options.backend == update_backend::clblast)
    fail(error_code::unsupported, "this build of clsolve has no CLBlast");
#endif
}

executor::~executor() = default;

double executor::working_seconds() const {
  const std::chrono::duration<double> now = std::chrono::steady_clock::now().time_since_epoch();
  return now.count() - kernels_->compile_seconds();
}

void executor::log_once(const std::string& message) {
  if (options_.log && logged_.insert(message).second) options_.log(message);
}

}  // namespace clsolve::detail
