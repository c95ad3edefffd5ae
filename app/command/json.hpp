#pragma once

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace clsolve::command {

using json = nlohmann::ordered_json;

/// NaN and infinity print as null, and bytes that are not UTF-8 as U+FFFD.
inline std::string json_text(const json& value) {
  return value.dump(2, ' ', false, json::error_handler_t::replace) + '\n';
}

inline void print_json(const json& value) { fmt::print("{}", json_text(value)); }

}  // namespace clsolve::command
