#include <clsolve/device.hpp>

#include "codegen/tuning.hpp"
#include "core/environment.hpp"
#include "core/fail.hpp"
#include "core/host_memory.hpp"
#include "runtime/fallback_driver.hpp"
#include "runtime/loop_watch.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdlib>
#include <map>
#include <mutex>
#include <thread>
#include <tuple>

namespace clsolve {

using namespace detail;

namespace {

std::string_view gpu_family(const cl::Device& handle, bool has_double) {
  // CL_DEVICE_WAVEFRONT_WIDTH_AMD. A driver that lacks the query leaves the width as it is.
  constexpr cl_device_info wave_query = 0x4043;
  cl_uint wave = 64;
  switch (info<CL_DEVICE_VENDOR_ID>(handle)) {
    case 0x10de: return nvidia_architecture(handle) == 9 ? "nvidia-hopper" : "nvidia";
    case 0x8086: return has_double ? "intel" : "intel-no-fp64";
    case 0x1002: handle.getInfo(wave_query, &wave); return wave == 32 ? "amd-wave32" : "amd-wave64";
    default: return "other-gpu";
  }
}

/// The CPU shape declares all the local memory that its profile has, and a GPU's compiler may add
/// some of its own: NVIDIA's is reported to add 4 bytes. The margin yields to a profile's minimum.
cl_ulong less_margin(cl_ulong local_memory) {
  constexpr cl_ulong margin = 1024;
  if (local_memory <= least_local_memory) return local_memory;
  return std::max<cl_ulong>(local_memory - margin, least_local_memory);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

/// Larger is better.
auto rank_of(const device& d) {
  const cl::Device handle(d.handle(), true);
  const bool gpu = d.kind() == device_kind::gpu;
  const std::uint64_t speed = std::uint64_t{info<CL_DEVICE_MAX_COMPUTE_UNITS>(handle)} *
                              info<CL_DEVICE_MAX_CLOCK_FREQUENCY>(handle);
  return std::tuple(!cuts_loops_short(d.name()), gpu, gpu && !d.shares_host_memory(),
                    d.kind() == device_kind::cpu, d.supports_double(), speed);
}

bool matches(const device& d, std::size_t position, const std::string& selector) {
  std::size_t number = 0;
  const char* end = selector.data() + selector.size();
  const auto parsed = std::from_chars(selector.data(), end, number);
  // A longer number, such as 4090, is part of a name.
  if (parsed.ec == std::errc() && parsed.ptr == end && selector.size() <= 2)
    return number == position;
  // This one must be asked for by its name or its number.
  if (cuts_loops_short(d.name()) && (selector.empty() || selector == "cpu" || selector == "gpu"))
    return false;
  if (selector == "gpu") return d.kind() == device_kind::gpu;
  if (selector == "cpu") return d.kind() == device_kind::cpu;
  return lower_case(d.name() + '\n' + d.vendor() + '\n' + d.platform()).find(selector) !=
         std::string::npos;
}

std::vector<device> ranked_devices(const std::vector<cl::Platform>& platforms) {
  std::multimap<decltype(rank_of(std::declval<device>())), device, std::greater<>> ranked;
  for (const cl::Platform& platform : platforms) {
    // This fails if the platform has no device.
    std::vector<cl::Device> handles;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &handles);
    for (const cl::Device& handle : handles) {
      if (info<CL_DEVICE_AVAILABLE>(handle) == 0 || info<CL_DEVICE_COMPILER_AVAILABLE>(handle) == 0)
        continue;
      const device usable(handle());
      ranked.emplace(rank_of(usable), usable);
    }
  }
  std::vector<device> devices;
  devices.reserve(ranked.size());
  for (const auto& [rank, d] : ranked) devices.push_back(d);
  return devices;
}

}  // namespace

device::device(cl_device_id id) : id_(id) {
  require(id != nullptr, "the device handle is null");
  const cl::Device handle(id, true);
  name_ = info<CL_DEVICE_NAME>(handle);
  vendor_ = info<CL_DEVICE_VENDOR>(handle);
  platform_ = info<CL_PLATFORM_NAME>(cl::Platform(info<CL_DEVICE_PLATFORM>(handle)));
  driver_version_ = info<CL_DRIVER_VERSION>(handle);
  const cl_device_type type = info<CL_DEVICE_TYPE>(handle);
  if ((type & CL_DEVICE_TYPE_CPU) != 0) kind_ = device_kind::cpu;
  if ((type & CL_DEVICE_TYPE_GPU) != 0) kind_ = device_kind::gpu;
  supports_double_ = info<CL_DEVICE_EXTENSIONS>(handle).find("cl_khr_fp64") != std::string::npos;
  memory_ = info<CL_DEVICE_GLOBAL_MEM_SIZE>(handle);
  // CLHPP has no getInfo<> entry for this property, which OpenCL 2.0 deprecated.
  cl_bool unified = CL_FALSE;
  handle.getInfo(CL_DEVICE_HOST_UNIFIED_MEMORY, &unified);
  shares_host_memory_ = unified != CL_FALSE;
}

device_profile device::profile() const {
  if (const std::string_view name = environment("CLSOLVE_PROFILE"); !name.empty())
    return profile(name);
  const std::string forced = lower_case(environment("CLSOLVE_SHAPE"));
  require(forced.empty() || forced == "cpu" || forced == "gpu",
          "CLSOLVE_SHAPE is '{}'; it must be cpu or gpu", forced);
  // The CPU shape's tasks have long loops.
  const bool takes_tasks = kind_ == device_kind::cpu && !cuts_loops_short(name_);
  const bool cpu = forced.empty() ? takes_tasks : forced == "cpu";
  return profile(cpu ? kernel_shape::cpu : kernel_shape::gpu);
}

device_profile device::profile(kernel_shape shape) const {
  const cl::Device handle(id_, true);
  if (shape == kernel_shape::gpu) {
    const bool gpu = kind_ == device_kind::gpu;
    device_profile p = profile(gpu ? gpu_family(handle, supports_double_) : "other-gpu");
    if (!gpu) p.clblast_crossover = 0;
    return p;
  }
  const cl_uint floats = info<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>(handle);
  return profile(fmt::format("cpu-{}", 32 * std::bit_floor(std::clamp(floats, 4U, 16U))));
}

device_profile device::profile(std::string_view name) const {
  const cl::Device handle(id_, true);
  const std::size_t largest_group = std::min(info<CL_DEVICE_MAX_WORK_GROUP_SIZE>(handle),
                                             info<CL_DEVICE_MAX_WORK_ITEM_SIZES>(handle).at(0));
  device_profile p = default_profile(name);
  p.compute_units = static_cast<int>(info<CL_DEVICE_MAX_COMPUTE_UNITS>(handle));
  p.group_size = static_cast<int>(std::bit_floor(std::min(largest_group, to_size(p.group_size))));
  cl_ulong local_memory = info<CL_DEVICE_LOCAL_MEM_SIZE>(handle);
  if (p.shape == kernel_shape::cpu && kind_ == device_kind::gpu)
    local_memory = less_margin(local_memory);
  p.local_memory = static_cast<int>(std::min<cl_ulong>(local_memory, to_size(p.local_memory)));
  if (p.shape == kernel_shape::gpu) return p;
  // Only where it has been measured to be faster than a launch for each level.
  p.one_launch = kind_ == device_kind::cpu && platform_ == pocl_platform;
  // The CPU shape on a GPU is a test, but can still trip a watchdog.
  if (kind_ == device_kind::gpu) p.launch_work = device_profile().launch_work;
  return p;
}

std::vector<device> list_devices() {
  // Drivers initialise themselves on the first enumeration, and PoCL reports no device to a thread
  // that asks meanwhile.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);

  // PoCL loads LLVM and starts a thread for each core, and aborts if it cannot.
  static bool has_started = false;
  if (!has_started)
    require_host_room((256 + 32 * extent{std::thread::hardware_concurrency()}) * mebibyte,
                      "the OpenCL drivers");
  has_started = true;

  // With no driver installed this call fails.
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  std::vector<device> devices = ranked_devices(platforms);
  if (std::ranges::all_of(devices, cuts_loops_short, &device::name))
    for (const device& spare : ranked_devices(platforms_of_fallback_driver()))
      devices.insert(devices.begin(), spare);
  return devices;
}

std::vector<device> find_devices(std::string_view selector) {
  const std::string_view wanted = selector.empty() ? environment("CLSOLVE_DEVICE") : selector;
  const std::vector<device> devices = list_devices();
  if (devices.empty())
    fail(error_code::no_device,
         "no OpenCL device was found; install your GPU's OpenCL driver, or one for the CPU: "
         "'apt install pocl-opencl-icd' on Debian and Ubuntu, 'conda install pocl', or with the "
         "Python package on x86-64 'pip install clsolve[cpu]'");
  std::vector<device> found;
  std::string choices;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    if (matches(devices[i], i, lower_case(wanted))) found.push_back(devices[i]);
    choices += fmt::format("\n  {}: {} ({})", i, devices[i].name(), devices[i].platform());
  }
  if (found.empty() && wanted.empty())
    fail(error_code::no_device,
         "the only OpenCL device is Mesa's llvmpipe, which cannot run long loops; install your "
         "GPU's OpenCL driver or PoCL, or for small problems choose the device 'llvmpipe'");
  if (found.empty())
    fail(error_code::no_device, "no OpenCL device matches '{}'{}; the devices are:{}", wanted,
         selector.empty() ? " (from CLSOLVE_DEVICE)" : "", choices);
  return found;
}

device find_device(std::string_view selector) { return find_devices(selector).front(); }

}  // namespace clsolve
