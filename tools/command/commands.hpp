#pragma once

#include "files/files.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// Each subcommand, with its options as they were typed. An empty string is an option not given.

namespace clsolve::command {

enum class exit_status { success = 0, numerical_failure = 1, bad_input = 2, opencl_failure = 3 };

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
  std::string method;
  std::string triangle;
  std::string preconditioner;
  std::string preconditioner_precision;
  std::optional<int> block_size;
  std::string near_null;
  std::string coordinates;
  std::string null_space;
  std::optional<double> time_limit;
  std::optional<double> tolerance;
  /// Set once `tolerance` has been filled in for want of one.
  bool default_tolerance = false;
  std::optional<int> fill;
  std::optional<std::int64_t> memory_limit;
  std::optional<std::int64_t> max_iterations;
  std::optional<std::int64_t> restart;
  std::string precision;
  std::string profile;
  bool no_cache = false;
  std::string device;
  bool json = false;
  bool timings = false;
};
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
