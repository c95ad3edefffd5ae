#pragma once

#include <clsolve/error.hpp>

#include <fmt/format.h>

#include <utility>

namespace clsolve::adapters {

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw error(error_code::invalid_argument, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace clsolve::adapters
