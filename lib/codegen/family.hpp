#pragma once

#include "codegen/tunable.hpp"

#include <bit>

namespace clsolve::detail {

class program_writer;
struct family;

/// A profile and a scalar type. Generators and launchers fit their block sizes to it with the same
/// functions, so they agree.
struct kernel_target {
  const device_profile& profile;
  element_type scalar;

  bool cpu() const { return profile.shape == kernel_shape::cpu; }
  /// The scalars that one arithmetic instruction handles.
  int lanes() const { return cpu() ? profile.vector_bytes / size_of(real_type(scalar)) : 1; }
  /// The scalars that fit in local memory.
  int local_scalars() const { return profile.local_memory / size_of(scalar); }
  /// GPU shape: the scalars that a work-item of gemm accumulates.
  int accumulators() const { return std::max(profile.accumulator_bytes / size_of(scalar), 1); }
  /// The multiply-adds that one launch may have. A complex one is four real ones.
  extent launch_work() const { return profile.launch_work / (is_complex(scalar) ? 4 : 1); }
  int tuned(const tunable& row) const { return static_cast<int>(row.value_in(profile)); }
  /// The work-items in one of the family's groups.
  int group(const family& kernels) const;
};

/// Kernels that are built together, and their tuning table.
struct family {
  std::string_view name;
  /// Writes a program, after the types and the files that all programs have.
  void (*generate)(program_writer&);
  /// Families that work on each other's partial results or schedules share one.
  const tunable* group_size;
  std::array<const tunable*, 4> table = {};
  /// Whether a target has a use for it. Null means that all do.
  bool (*is_for)(const kernel_target&) = nullptr;
};

inline int kernel_target::group(const family& kernels) const {
  return cpu() ? 1 : tuned(*kernels.group_size);
}

inline bool only_cpu_shape(const kernel_target& target) { return target.cpu(); }
inline bool only_gpu_shape(const kernel_target& target) { return !target.cpu(); }

std::span<const family* const> all_families();

/// The largest multiple of `step` that is at most `limit`, or else `step`.
constexpr int multiple_below(int limit, int step) { return std::max(limit / step, 1) * step; }

/// The largest power of two that is at most `limit`.
constexpr int power_below(int limit) {
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(limit)));
}

}  // namespace clsolve::detail
