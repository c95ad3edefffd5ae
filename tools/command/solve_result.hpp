#pragma once

#include "command/methods.hpp"

#include <limits>

namespace clsolve::command {

enum class verdict { converged, precision_limit, failed };

/// How a solve went, judged on the host against the user's own system.
struct solve_result {
  static constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

  std::string device;
  std::string shape;
  std::int64_t rows = 0;
  std::int64_t entries = 0;
  verdict outcome = verdict::failed;
  /// Why it failed.
  std::string message;
  std::vector<std::string> warnings;
  method_notes notes;
  double relative_residual = unknown;
  double backward_error = unknown;
  /// Against the known solution, if b was made from one.
  double relative_error = unknown;
  double read_seconds = 0;
};

/// Fills in the outcome, the message and the warnings from the rest.
void judge(solve_result& result, const solve_options& options);

/// Prints the report to standard output, and its message and warnings to standard error.
void print_result(const solve_result& result, const solve_options& options);

}  // namespace clsolve::command
