#pragma once

#include <clsolve/types.hpp>

#include <string>
#include <utility>
#include <vector>

namespace clsolve {

/// The time that the device spent on one kernel, or on one kind of transfer.
class kernel_timing {
 public:
  /// Such as `gemm`, `bicgstab.half_step` or `download`. Names may change in any release.
  const std::string& name() const noexcept { return name_; }
  std::int64_t launches() const noexcept { return launches_; }
  /// The work-groups of all its launches, or 0 if they are not the library's own kernels.
  std::int64_t groups() const noexcept { return groups_; }
  double seconds() const noexcept { return seconds_; }

  /// Not part of the API.
  kernel_timing(std::string name, std::int64_t launches, std::int64_t groups, double seconds)
      : name_(std::move(name)), launches_(launches), groups_(groups), seconds_(seconds) {}

 private:
  std::string name_;
  std::int64_t launches_;
  std::int64_t groups_;
  double seconds_;
};

}  // namespace clsolve
