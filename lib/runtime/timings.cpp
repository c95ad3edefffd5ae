#include "runtime/timings.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace clsolve::detail {
namespace {

/// Events take memory in the driver. Those this far back have nearly always run.
constexpr std::size_t most_pending = 4096;

cl_ulong time_of(const cl::Event& event, cl_profiling_info moment) {
  cl_ulong nanoseconds = 0;
  check(event.getProfilingInfo(moment, &nanoseconds), "clGetEventProfilingInfo");
  return nanoseconds;
}

}  // namespace

void timing_log::add(const command_label& label, cl::Event done, cl::Event before) {
  pending_.push_back({label, std::move(done), std::move(before)});
  if (pending_.size() > most_pending) settle(most_pending / 2);
}

void timing_log::settle(std::size_t left) {
  while (pending_.size() > left) {
    const auto [label, done, before] = std::move(pending_.front());
    pending_.pop_front();
    check(done.wait(), "clWaitForEvents");
    const cl_ulong start = before() != nullptr ? time_of(before, CL_PROFILING_COMMAND_END)
                                               : time_of(done, CL_PROFILING_COMMAND_START);
    total& sum = totals_[{label.family, label.kernel}];
    ++sum.launches;
    sum.groups += label.groups;
    sum.nanoseconds += std::max(time_of(done, CL_PROFILING_COMMAND_END), start) - start;
  }
}

std::vector<kernel_timing> timing_log::totals() {
  settle(0);
  std::vector<kernel_timing> list;
  for (const auto& [names, sum] : totals_) {
    const auto [family, kernel] = names;
    list.emplace_back(family.empty() || family == kernel ? std::string(kernel)
                                                         : fmt::format("{}.{}", family, kernel),
                      sum.launches, sum.groups, 1e-9 * static_cast<double>(sum.nanoseconds));
  }
  std::ranges::sort(list, std::greater(), &kernel_timing::seconds);
  return list;
}

}  // namespace clsolve::detail
