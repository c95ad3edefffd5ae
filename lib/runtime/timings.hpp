#pragma once

#include <clsolve/timings.hpp>

#include "core/numbers.hpp"
#include "runtime/opencl.hpp"

#include <deque>
#include <map>

namespace clsolve::detail {

/// What a command counts as in the timings. The names are literals.
struct command_label {
  std::string_view family;
  std::string_view kernel;
  extent groups = 0;
};

/// Adds up the profiling events of one queue.
class timing_log {
 public:
  /// With `before`, an earlier marker, the time is from the end of that to the end of `done`.
  void add(const command_label& label, cl::Event done, cl::Event before = {});
  /// Longest first. Waits for the commands that have been added.
  std::vector<kernel_timing> totals();
  void clear() { *this = {}; }

 private:
  struct pending_command {
    command_label label;
    cl::Event done;
    cl::Event before;
  };
  struct total {
    extent launches = 0;
    extent groups = 0;
    cl_ulong nanoseconds = 0;
  };

  /// Waits for the oldest, until only `left` are pending.
  void settle(std::size_t left);

  std::deque<pending_command> pending_;
  std::map<std::pair<std::string_view, std::string_view>, total> totals_;
};

}  // namespace clsolve::detail
