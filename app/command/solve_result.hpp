#pragma once

#include "command/methods.hpp"

#include <limits>

namespace clsolve::command {

enum class verdict { converged, precision_limit, ill_conditioned, failed };

constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

/// How one right-hand side went. Its figures are recomputed on the host from the system as read.
struct column_result {
  verdict outcome = verdict::failed;
  /// Why it is not solved.
  std::string message;
  std::int64_t iterations = 0;
  double relative_residual = unknown;
  double backward_error = unknown;
  double residual_norm = unknown;
  /// These three are the library's.
  double forward_error = unknown;
  double error_bound = unknown;
  double inconsistency = unknown;
};

struct solve_result {
  std::string device;
  std::string shape;
  /// Whether double precision was made of pairs of floats.
  bool emulated = false;
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::int64_t entries = 0;
  method_notes notes;
  std::vector<column_result> columns;
  /// The worst of each of their figures.
  column_result worst;
  std::vector<std::string> warnings;
  /// Against the known solution, if b was made from one.
  double relative_error = unknown;
  double read_seconds = 0;
  double compile_seconds = 0;
  std::vector<kernel_timing> timings;
};

/// Such as "cg with ic0".
std::string method_name(const method_notes& notes);

/// Fills in the outcomes, the messages and the warnings from the rest.
void judge(solve_result& result, const solve_options& options);

/// Prints the report to standard output, and its message and warnings to standard error.
void print_result(const solve_result& result, const solve_options& options);

}  // namespace clsolve::command
