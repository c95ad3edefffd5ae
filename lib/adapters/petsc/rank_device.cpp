#include "rank_device.hpp"

#include <clsolve/error.hpp>

#include <CL/cl.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <thread>

namespace clsolve::petsc {
namespace {

struct rank_state {
  int local_rank = 0;
  /// The cores that it may run on, divided by the ranks that may run there.
  int cores = 1;
  std::vector<std::shared_ptr<_cl_device_id>> parts;
  /// By the device's selector, the profile file and the cache folder.
  std::map<std::array<std::string, 3>, context> contexts;
};

/// Never destroyed: a program that ends without `PetscFinalize` may have lost its driver by then.
rank_state& this_rank() {
  static auto* const state = new rank_state;
  return *state;
}

/// The ranks take turns among the devices like the best that matches. One of another platform may
/// be the same hardware again, and every rank would wait for one of a slower kind.
device my_device(const std::string& selector) {
  std::vector<device> devices = find_devices(selector);
  std::erase_if(devices, [best = devices.front()](const device& d) {
    return d.platform() != best.platform() || d.kind() != best.kind() ||
           d.shares_host_memory() != best.shares_host_memory() ||
           d.supports_double() != best.supports_double();
  });
  return devices[static_cast<std::size_t>(this_rank().local_rank) % devices.size()];
}

/// A CPU's driver would use every core in each rank, so a rank takes a sub-device.
device my_part_of(const device& whole) {
  rank_state& rank = this_rank();
  if (whole.kind() != device_kind::cpu || whole.profile().compute_units <= rank.cores) return whole;
  const std::array<cl_device_partition_property, 3> equally{CL_DEVICE_PARTITION_EQUALLY,
                                                            rank.cores};
  cl_uint count = 0;
  if (clCreateSubDevices(whole.handle(), equally.data(), 0, nullptr, &count) != CL_SUCCESS) {
    (void)PetscInfo(nullptr, "%s cannot be divided, so ranks share its cores\n",
                    whole.name().c_str());
    return whole;
  }
  std::vector<cl_device_id> parts(count);
  check(clCreateSubDevices(whole.handle(), equally.data(), count, parts.data(), nullptr),
        "clCreateSubDevices");
  for (cl_device_id part : parts) rank.parts.emplace_back(part, clReleaseDevice);
  return device(parts[static_cast<std::size_t>(rank.local_rank) % parts.size()]);
}

}  // namespace

PetscErrorCode meet_neighbours() {
  MPI_Comm host = MPI_COMM_NULL;
  int size = 0;
  PetscFunctionBegin;
  PetscCallMPI(
      MPI_Comm_split_type(PETSC_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host));
  PetscCallMPI(MPI_Comm_rank(host, &this_rank().local_rank));
  PetscCallMPI(MPI_Comm_size(host, &size));
  cpu_set_t mine{};
  sched_getaffinity(0, sizeof mine, &mine);
  std::vector<cpu_set_t> masks(static_cast<std::size_t>(size));
  PetscCallMPI(
      MPI_Allgather(&mine, sizeof mine, MPI_BYTE, masks.data(), sizeof mine, MPI_BYTE, host));
  PetscCallMPI(MPI_Comm_free(&host));
  const auto rivals = std::ranges::count_if(masks, [&](cpu_set_t& mask) {
    CPU_AND(&mask, &mask, &mine);
    return CPU_COUNT(&mask) > 0;
  });
  this_rank().cores = std::max(1, CPU_COUNT(&mine) / std::max(1, static_cast<int>(rivals)));
  // PoCL would start a thread for each core of the host, and wake them all for every command.
  if (static_cast<unsigned>(this_rank().cores) < std::thread::hardware_concurrency())
    setenv("POCL_MAX_PTHREAD_COUNT", std::to_string(this_rank().cores).c_str(), 0);
  PetscFunctionReturn(0);
}

const context& context_for(const named_options& choice) {
  auto& contexts = this_rank().contexts;
  const std::array key{choice.device, choice.context.profile_file.string(),
                       choice.context.cache_folder.string()};
  if (const auto found = contexts.find(key); found != contexts.end()) return found->second;
  context_options options = choice.context;
  options.log = [](const std::string& line) {
    (void)PetscFPrintf(PETSC_COMM_SELF, PETSC_STDERR, "clsolve: warning: %s\n", line.c_str());
  };
  return contexts.emplace(key, context::create(my_part_of(my_device(choice.device)), options))
      .first->second;
}

void release_contexts() noexcept {
  this_rank().contexts.clear();
  this_rank().parts.clear();
}

std::ptrdiff_t device_number(const named_options& choice) {
  const std::vector<device> all = list_devices();
  return std::ranges::find(all, my_device(choice.device).handle(), &device::handle) - all.begin();
}

void check(int status, const char* call) {
  if (status != CL_SUCCESS)
    throw error(error_code::opencl_failure,
                std::string(call) + " failed with status " + std::to_string(status), status);
}

}  // namespace clsolve::petsc
