#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace clsolve::conformance {

enum class verdict { passed, failed, skipped };

struct case_result {
  std::string name;
  verdict outcome = verdict::skipped;
  /// Why it failed or was skipped.
  std::string reason = "not reached";
  /// The command that runs it alone.
  std::string repeat = {};
  double seconds = 0;
};

struct device_names {
  std::string name;
  std::string platform;
  std::string driver;
};

struct run_report {
  device_names target;
  std::string level;
  std::string profile;
  std::uint64_t seed;
  std::vector<case_result> cases;

  std::ptrdiff_t count(verdict outcome) const;
};

const char* name_of(verdict outcome);

/// These throw if the file cannot be written.
void write_json(const std::string& path, const run_report& report);
void write_junit(const std::string& path, const run_report& report);

}  // namespace clsolve::conformance
