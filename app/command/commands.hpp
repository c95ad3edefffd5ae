#pragma once

#include <clsolve/options.hpp>

#include "files/files.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

// Each subcommand, with its options as they were typed. An empty string is an option not given.

namespace clsolve::command {

enum class exit_status {
  success = 0,
  numerical_failure = 1,
  bad_input = 2,
  opencl_failure = 3,
  ill_conditioned = 4
};

struct solve_options {
  std::string matrix;
  std::string variable;
  files::reading_options reading;
  std::string right_hand_side;
  std::string right_hand_side_variable;
  std::string initial_guess;
  std::string guess_variable;
  std::string solution;
  std::string solution_format;
  std::string plot;
  /// One of the library's, or `mixed` or `qr`.
  std::string method;
  std::string triangle;
  /// The library's other options that were given, by name. For a matrix, the value is a path.
  std::map<std::string, std::string> given;
  /// The same, apart from the matrices, with the command's defaults once those have been filled in.
  named_options library;
  std::optional<double> time_limit;
  std::string precision;
  bool no_cache = false;
  bool json = false;
  bool timings = false;

  std::string value_of(const std::string& name) const {
    return given.contains(name) ? given.at(name) : "";
  }
  double tolerance() const {
    return library.solve.relative_tolerance.value_or(precision == "double" ? 1e-8 : 1e-5);
  }
};

/// Such as `--max-iterations`, for `max_iterations`.
inline std::string flag_for(std::string name) {
  std::ranges::replace(name, '_', '-');
  return "--" + name;
}

exit_status run_solve(solve_options options);

void run_info(const std::string& matrix, const files::request& wanted, bool as_json);

void run_devices(bool as_json);

struct tune_options {
  std::string device;
  std::string start;
  std::string output;
  int seconds = 120;
};
exit_status run_tune(const tune_options& options);

struct doctor_options {
  std::vector<std::string> only;
  std::string device;
  std::string profile;
  std::string output = "clsolve-doctor.json";
  int time_limit = 120;
};
exit_status run_doctor(const doctor_options& options);

struct precompile_request {
  std::vector<std::string> sets{"all"};
  std::vector<std::string> types;
  element_type index = element_type::int32;
  std::string device;
  std::string profile;
  std::string folder;
};
void run_precompile(const precompile_request& request);

/// As `--type` has them, in the order of `element_type`.
inline const std::vector<std::string> type_names{"float", "double", "complex-float",
                                                 "complex-double"};

template <class Enum>
Enum named(const std::vector<std::string>& names, const std::string& name) {
  return static_cast<Enum>(std::ranges::find(names, name) - names.begin());
}

struct source_options {
  std::string name;
  std::string type = "double";
  std::string shape;
  std::string profile;
  std::string device;
  std::string folder;
  bool list = false;
};
void run_source(const source_options& options);

}  // namespace clsolve::command
