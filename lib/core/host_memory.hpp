#pragma once

#include "core/numbers.hpp"

#include <string_view>

// Drivers and Scotch abort or hang when an allocation of theirs fails, so they are called only
// while the process has memory to spare.

namespace clsolve::detail {

inline constexpr extent mebibyte = 1 << 20;

/// Whether the process has a limit on its memory, as `ulimit -v` sets.
bool is_host_memory_limited();
/// Whether it could allocate this many bytes more.
bool has_host_room(extent bytes);
/// Throws `error_code::out_of_memory` if it could not.
void require_host_room(extent bytes, std::string_view for_what);

}  // namespace clsolve::detail
