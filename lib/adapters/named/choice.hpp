#pragma once

#include <clsolve/error.hpp>

#include <fmt/format.h>

#include <string_view>
#include <utility>
#include <vector>

namespace clsolve::adapters {

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw error(error_code::invalid_argument, fmt::format(format, std::forward<Args>(args)...));
}

template <class Value>
using choices = std::vector<std::pair<std::string_view, Value>>;

/// The value of that name. Otherwise it throws, with `what` the name was for.
template <class Value>
Value chosen(const choices<Value>& all, std::string_view name, std::string_view what) {
  std::string names;
  for (const auto& [known, value] : all) {
    if (known == name) return value;
    names += fmt::format("{}{}", names.empty() ? "" : ", ", known);
  }
  refuse("unknown {} '{}'; use one of {}", what, name, names);
}

}  // namespace clsolve::adapters
