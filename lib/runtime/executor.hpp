#pragma once

#include <clsolve/context.hpp>

#include "runtime/workspace.hpp"

#include "codegen/family.hpp"

#include <set>

namespace clsolve::detail {

class command_queue;
class kernel_table;

/// What a `context` is inside: a queue, with its settings, kernels and workspace. The work on it is
/// in launch.hpp, transfer.hpp and validation.hpp.
class executor : public std::enable_shared_from_this<executor> {
 public:
  /// Retains `queue`. An executor that made its queue finishes it before letting it go.
  executor(cl_command_queue queue, bool made_queue, const context_options& options);
  executor(const executor&) = delete;
  executor& operator=(const executor&) = delete;
  ~executor();

  const clsolve::device& device() const { return device_; }
  const device_profile& profile() const { return profile_; }
  kernel_target target(element_type scalar) const { return {profile_, scalar}; }
  /// With the profile that was chosen.
  const context_options& options() const { return options_; }

  /// Whether the device is a CPU, in a process that has a limit on its memory.
  bool has_limited_host() const { return has_limited_host_; }

  command_queue& queue() const { return *queue_; }
  kernel_table& kernels() const { return *kernels_; }
  detail::workspace& workspace() { return workspace_; }

  /// The reading of a clock that stops while this context waits for the compiler.
  double working_seconds() const;
  /// Tells the options' `log`, unless this context has already told it the same.
  void log_once(const std::string& message);

 private:
  detail::workspace workspace_;
  std::unique_ptr<kernel_table> kernels_;
  /// It comes after the kernels and the workspace, so that it is finished before they go.
  std::unique_ptr<command_queue> queue_;
  clsolve::device device_;
  device_profile profile_;
  context_options options_;
  bool has_limited_host_;
  std::set<std::string> logged_;
};

}  // namespace clsolve::detail
