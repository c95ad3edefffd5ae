#pragma once

#include <clsolve/timings.hpp>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

// Device timings, as the command and the benchmark show them.

namespace clsolve::problems {

inline double total_of(const std::vector<kernel_timing>& all) {
  double seconds = 0;
  for (const kernel_timing& t : all) seconds += t.seconds();
  return seconds;
}

inline double share_of(const kernel_timing& one, const std::vector<kernel_timing>& all) {
  const double total = total_of(all);
  return total > 0 ? one.seconds() / total : 0;
}

inline void print_timings(std::FILE* to, const std::vector<kernel_timing>& all) {
  fmt::print(to, "{:<32}{:>10}{:>12}{:>12}{:>8}\n", "kernel", "launches", "groups", "device/ms",
             "share");
  for (const kernel_timing& t : all)
    fmt::print(to, "{:<32}{:>10}{:>12}{:>12.3f}{:>7.1f}%\n", t.name(), t.launches(), t.groups(),
               1e3 * t.seconds(), 100 * share_of(t, all));
}

inline nlohmann::ordered_json timings_json(const std::vector<kernel_timing>& all) {
  auto list = nlohmann::ordered_json::array();
  for (const kernel_timing& t : all)
    list.push_back({{"kernel", t.name()},
                    {"launches", t.launches()},
                    {"groups", t.groups()},
                    {"seconds", t.seconds()},
                    {"share", share_of(t, all)}});
  return list;
}

}  // namespace clsolve::problems
