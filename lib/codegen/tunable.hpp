#pragma once

#include <clsolve/tuning.hpp>

#include "core/numbers.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <span>

namespace clsolve::detail {

/// The few values that the tuner times.
class trial_values {
 public:
  constexpr trial_values(std::initializer_list<int> values) : count_(values.size()) {
    std::ranges::copy(values, values_.begin());
  }
  constexpr trial_values() = default;
  std::span<const int> list() const { return {values_.data(), count_}; }

 private:
  std::array<int, 4> values_{};
  std::size_t count_ = 0;
};

struct value_range {
  extent least;
  extent most;
  bool powers_of_two = false;
};
constexpr value_range powers_of_two(extent least, extent most) { return {least, most, true}; }

/// How a tunable reaches a field of `device_profile`.
struct field_access {
  extent (*get)(const device_profile&) = nullptr;
  void (*set)(device_profile&, extent) = nullptr;
  bool is_bool = false;
};

template <auto Field>
constexpr field_access access_to() {
  using type = std::remove_reference_t<decltype(device_profile().*Field)>;
  return {[](const device_profile& p) { return extent{p.*Field}; },
          [](device_profile& p, extent value) { p.*Field = static_cast<type>(value); },
          std::is_same_v<type, bool>};
}

/// One row of a tuning table. Validation, the profile file and the tuner all walk these rows, so a
/// new one needs no other edit.
struct tunable {
  /// `family.parameter`, or the name of a field of `device_profile`.
  std::string_view name;
  value_range range;
  /// The default in each shape, or 0 if that shape has no use for it.
  int cpu_default = 0;
  int gpu_default = 0;
  trial_values cpu_trials = {};
  trial_values gpu_trials = {};
  tuning_workload workload = tuning_workload::dense;
  /// In place of the defaults: whether it follows the profile's `group_size` until it is set.
  bool is_group_size = false;
  /// Only for a field of `device_profile`, which has its own default.
  field_access field = {};

  bool is_field() const { return field.get != nullptr; }
  /// The value that the profile sets, or nothing if it leaves the default.
  std::optional<extent> given_in(const device_profile& profile) const;
  extent value_in(const device_profile& profile) const;
  /// These throw unless the value is in range.
  void check(extent value) const;
  void set_in(device_profile& profile, extent value) const;
};

/// A family's work-items in a group, in the GPU shape. With a workload, the tuner times it.
constexpr tunable group_size_named(std::string_view name,
                                   std::optional<tuning_workload> workload = std::nullopt) {
  return {.name = name,
          .range = powers_of_two(1, 512),
          .gpu_trials = workload ? trial_values{64, 128, 256, 512} : trial_values(),
          .workload = workload.value_or(tuning_workload::dense),
          .is_group_size = true};
}

}  // namespace clsolve::detail
