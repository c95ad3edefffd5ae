#pragma once

#include <clsolve/types.hpp>

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace clsolve {
namespace detail {

/// A kernel family's parameter that has been set. A free place has no hash.
struct tuned_value {
  std::uint32_t name_hash = 0;
  std::int32_t value = 0;
};

}  // namespace detail

/// How kernels divide their work. Either shape runs on any device.
enum class kernel_shape {
  cpu,  ///< A work-group is one work-item, which does a cache-sized task with explicit vectors.
  gpu   ///< A work-group is many work-items, which read memory side by side.
};

/// Everything that kernels are generated and launched from. Start from `device::profile()`.
/// Block sizes are upper bounds: they shrink to fit `local_memory` and the scalar type. They are
/// hints too: a later release keeps every field, but its kernels may have no use for one.
struct device_profile {
  kernel_shape shape = kernel_shape::gpu;
  int compute_units = 1;
  /// Bytes of local memory that a work-group may use, at least 16 KiB.
  int local_memory = 32768;
  /// GPU shape: work-items in a group, a power of two. `set_tuning` can give a family its own.
  int group_size = 256;
  /// GPU shape: bytes of accumulators that a work-item of gemm keeps in registers.
  int accumulator_bytes = 128;
  /// CPU shape: bytes in a vector register (16, 32 or 64), and the number of registers.
  int vector_bytes = 32;
  int vector_registers = 16;
  /// CPU shape: the block of A that a task of gemm, the update C -= A B, packs. In the GPU shape,
  /// LU and Cholesky finish `update_depth` columns before they update the rest.
  int update_rows = 192;
  int update_depth = 256;
  /// The largest triangle that one launch solves, and the same for a few vectors.
  int diagonal_block = 32;
  int vector_block = 32;
  /// The most columns that one launch of LU factors.
  int panel_width = 8;
  /// CPU shape: the vector elements or sparse entries that are worth a task of their own.
  int task_size = 8192;
  /// The largest order at which each member of a batch is solved whole in one launch, up to 32.
  int small_order = 32;
  /// Products whose three extents are all at least this go to CLBlast. 0 means none.
  int clblast_crossover = 0;
  /// Whether sparse solves and factorizations run in one launch, whose groups wait for each other,
  /// instead of level by level. The results are the same.
  bool one_launch = false;
  /// How often a group looks for another's result before it leaves the rest to a serial launch.
  int wait_limit = 1 << 20;
  /// GPU shape: the most work-items that share a row of a sparse product, a power of two.
  int widest_team = 32;
  /// The most real multiply-adds in one launch, since a desktop resets a GPU that is busy for 2 s.
  /// An element that is read from memory to be used once counts as 16. One group's share is not
  /// split.
  std::int64_t launch_work = std::int64_t{1} << 32;
  /// The rates by which a `solver` chooses its method, as `clsolve tune` measures them: megabytes
  /// a second from memory, millions of multiply-adds a second in a large product in each precision,
  /// and the nanoseconds of a launch. 0 stands for what is usual for the shape and compute units.
  int memory_rate = 0;
  int single_rate = 0;
  int double_rate = 0;
  int launch_time = 0;
  /// Not part of the API. `set_tuning` keeps the parameters of single kernel families here.
  std::array<detail::tuned_value, 128> tuned = {};
};

/// The profile for a family of devices, such as `nvidia` or `cpu-256`, not yet fitted to one.
/// For an unknown name it throws, and the message lists the names.
CLSOLVE_API device_profile default_profile(std::string_view name);

enum class device_kind { gpu, cpu, other };

/// An OpenCL device and what it can do.
class device {
 public:
  /// Queries `id`, which is not retained. Throws `error` if it is not a device.
  CLSOLVE_API explicit device(cl_device_id id);

  cl_device_id handle() const noexcept { return id_; }
  const std::string& name() const noexcept { return name_; }
  const std::string& vendor() const noexcept { return vendor_; }
  const std::string& platform() const noexcept { return platform_; }
  const std::string& driver_version() const noexcept { return driver_version_; }
  device_kind kind() const noexcept { return kind_; }
  bool supports_double() const noexcept { return supports_double_; }
  /// Whether its memory is the host's, as on a CPU or an integrated GPU.
  bool shares_host_memory() const noexcept { return shares_host_memory_; }
  /// Global memory, in bytes.
  std::uint64_t memory() const noexcept { return memory_; }

  /// Its family's default profile, unless `CLSOLVE_PROFILE` names another or `CLSOLVE_SHAPE` a
  /// shape.
  CLSOLVE_API device_profile profile() const;
  CLSOLVE_API device_profile profile(kernel_shape shape) const;
  /// A family's `default_profile`, fitted to this device's limits.
  CLSOLVE_API device_profile profile(std::string_view name) const;

 private:
  cl_device_id id_;
  std::string name_;
  std::string vendor_;
  std::string platform_;
  std::string driver_version_;
  device_kind kind_ = device_kind::other;
  bool supports_double_ = false;
  bool shares_host_memory_ = false;
  std::uint64_t memory_ = 0;
};

/// The usable devices of every platform, best first: discrete GPUs, integrated GPUs, then the rest.
CLSOLVE_API std::vector<device> list_devices();

/// The devices that match `selector`, best first: a position in `list_devices()`, `gpu`, `cpu`, or
/// part of a name, vendor or platform in any case. An empty selector means `CLSOLVE_DEVICE` if that
/// is set, and otherwise any device. Mesa's llvmpipe matches only its position or its name. Throws
/// `error_code::no_device` if there is none.
CLSOLVE_API std::vector<device> find_devices(std::string_view selector = {});
/// The best of those.
CLSOLVE_API device find_device(std::string_view selector = {});

}  // namespace clsolve
