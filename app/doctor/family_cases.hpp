#pragma once

#include <clsolve/context.hpp>

#include <functional>
#include <string>
#include <vector>

namespace clsolve::doctor {

/// How far a result is from the host's, relative to the host's largest element.
struct comparison {
  double error;
  double bound;

  bool holds() const { return error <= bound; }
};

/// One small operation whose result the host knows.
struct family_case {
  /// The kernel families that it is there to check. It may also use those of earlier cases.
  std::vector<std::string> families;
  std::function<comparison(const context&)> run;
  /// Changes what a profile sends to these families, if only a very large problem would reach them.
  std::function<void(device_profile&)> steer = nullptr;
};

/// A case for each family that the context's device and profile have a use for. Those that others
/// are built on come first.
std::vector<family_case> family_cases(const context& ctx);

template <class T>
std::vector<family_case> dense_cases();
template <class T>
std::vector<family_case> sparse_cases();

}  // namespace clsolve::doctor
