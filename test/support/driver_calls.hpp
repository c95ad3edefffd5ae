#pragma once

#include <cstdint>

// Calls to OpenCL pass through here on Linux. Elsewhere the counts stay zero, and no fault happens.

namespace clsolve::test {

/// What this process has asked of OpenCL.
struct driver_calls {
  std::int64_t buffers = 0;
  std::int64_t bytes = 0;
  /// Apart from those that only make PoCL compile a kernel.
  std::int64_t launches = 0;
  std::int64_t groups = 0;
  /// Launches of more than one work-item along x or y.
  std::int64_t wide_launches = 0;
  std::int64_t flushes = 0;
  std::int64_t failed_builds = 0;
};
driver_calls calls_so_far();

/// The most work-groups that one launch has had since this was last called.
std::int64_t take_most_groups();

struct driver_faults {
  /// The allocations, or the launches, that succeed before memory runs out. Negative for all.
  std::int64_t allocations_left = -1;
  std::int64_t launches_left = -1;
  /// Whether it runs out for just that one call.
  bool recovers = false;
  bool lacks_double = false;
  bool refuses_binaries = false;
  /// What it gives as its version instead.
  const char* version = nullptr;
  /// Unless 0, it calls its device a GPU with this many bytes of local memory.
  std::uint64_t gpu_local_memory = 0;
  /// Whether it reports running out as `CL_OUT_OF_RESOURCES`.
  bool runs_out_of_resources = false;
  /// What it gives as its device's name instead.
  const char* name = nullptr;
  /// Likewise for its platform.
  const char* platform = nullptr;
  /// Whether a build without PoCL's header fails.
  bool needs_its_header = false;
};

/// The driver has these faults for as long as this lives.
class faulty_driver {
 public:
  explicit faulty_driver(const driver_faults& faults);
  faulty_driver(const faulty_driver&) = delete;
  faulty_driver& operator=(const faulty_driver&) = delete;
  ~faulty_driver();

  static bool has_run_out();
};

}  // namespace clsolve::test
