#pragma once

#include <clsolve/error.hpp>

#include <fmt/format.h>

#include <utility>

namespace clsolve::detail {

/// Throws an `error` with a formatted message.
template <class... Args>
[[noreturn]] void fail(error_code code, fmt::format_string<Args...> format, Args&&... args) {
  throw error(code, fmt::format(format, std::forward<Args>(args)...));
}

/// Throws `error_code::invalid_argument` unless `condition` holds.
template <class... Args>
void require(bool condition, fmt::format_string<Args...> format, Args&&... args) {
  if (!condition) fail(error_code::invalid_argument, format, std::forward<Args>(args)...);
}

}  // namespace clsolve::detail
