#pragma once

#include <clsolve/device.hpp>

#include <utility>

// A profile's parameters by name: its own fields, such as `task_size`, and those of single kernel
// families, such as `gemm.group_size`. A later release accepts every name, but may ignore one.

namespace clsolve {

/// The work whose speed shows whether a value is better.
enum class tuning_workload { dense, sparse, both };

class tuning_parameter {
 public:
  const std::string& name() const noexcept { return name_; }
  std::int64_t value() const noexcept { return value_; }
  /// The values that are worth timing in the profile's shape, if any.
  const std::vector<std::int64_t>& trials() const noexcept { return trials_; }
  tuning_workload workload() const noexcept { return workload_; }

  /// Not part of the API.
  tuning_parameter(std::string name, std::int64_t value, std::vector<std::int64_t> trials,
                   tuning_workload workload)
      : name_(std::move(name)), value_(value), trials_(std::move(trials)), workload_(workload) {}

 private:
  std::string name_;
  std::int64_t value_;
  std::vector<std::int64_t> trials_;
  tuning_workload workload_;
};

/// The profile's fields, then the families' parameters that its shape has a use for.
CLSOLVE_API std::vector<tuning_parameter> list_tuning(const device_profile& profile);

/// Throws `error` for an unknown name, or a value outside the parameter's range.
CLSOLVE_API void set_tuning(device_profile& profile, std::string_view name, std::int64_t value);

}  // namespace clsolve
