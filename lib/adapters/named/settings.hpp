#pragma once

#include <clsolve/methods.hpp>

#include <string>
#include <string_view>

namespace clsolve::adapters {

/// The library's options, set by name and value for C and Python. docs/options.md lists them.
struct settings {
  /// These throw for an unknown name or a bad value, and the message lists what is allowed.
  void set(std::string_view name, std::string_view value);
  void set_matrix(std::string_view name, host_matrix<double> value);

  /// With the options that it shares with a solver.
  preconditioner_options for_factors() const;

  std::string device;
  context_options context;
  solver_options solver;
  krylov_options solve;
  std::optional<double> pivot_tolerance;
  std::optional<double> pivot_threshold;
};

/// Throws if there is none of that name.
preconditioner_description factors_named(std::string_view name);

/// A report's figures by name. Each is NaN if the report has none.
std::vector<std::pair<std::string_view, double>> figures_of(const solver_report& report);

}  // namespace clsolve::adapters
