#pragma once

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace clsolve::command {

using json = nlohmann::ordered_json;

/// NaN and infinity print as null, and bytes that are not UTF-8 as U+FFFD.
inline void print_json(const json& value) {
  fmt::print("{}\n", value.dump(2, ' ', false, json::error_handler_t::replace));
}

}  // namespace clsolve::command
