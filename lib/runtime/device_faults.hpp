#pragma once

#include <clsolve/error.hpp>

namespace clsolve::detail {

/// Whether an `error_code::out_of_memory` has the status that drivers also give once a device has
/// hung. Leaner work is worth one try after that, but not a second.
bool may_be_hang(const error& e);

}  // namespace clsolve::detail
