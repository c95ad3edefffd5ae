#pragma once

#include <clsolve/precompile.hpp>

#include "codegen/program_key.hpp"

namespace clsolve::detail {

/// The families that a set's operations launch.
struct set_of_families {
  std::string_view name;
  std::vector<const family*> own;
  /// Those that they also launch in single precision, on behalf of double.
  std::vector<const family*> single = {};
  /// Those that they launch in `float` whatever their type, as they read no values.
  std::vector<const family*> of_patterns = {};
};

/// In the order of `kernel_set`.
std::vector<set_of_families> all_kernel_sets();

/// Every program that the sets' families have, once each, in the order in which to build them.
std::vector<program_key> programs_in(const std::vector<kernel_set>& sets, element_type scalar,
                                     const device_profile& profile,
                                     const precompile_options& options);

}  // namespace clsolve::detail
