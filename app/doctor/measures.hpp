#pragma once

#include "doctor/family_cases.hpp"

// What is timed. Each result is checked too, since some faults show only in a large problem.

namespace clsolve::doctor {

struct measured {
  /// In the measure's unit.
  double value;
  comparison result;
  /// The size, or the method.
  std::string detail;
};

struct measure {
  std::string name;
  std::string unit;
  std::function<measured(const context&)> run;
};

/// Bandwidths, rates of multiply-adds, and the costs of a launch and of a wait.
std::vector<measure> rates(const device& target);

/// Whole solves by `solver`, from the host's matrix to the host's x, with their kernels built.
std::vector<measure> built_in_problems(const device& target);

}  // namespace clsolve::doctor
