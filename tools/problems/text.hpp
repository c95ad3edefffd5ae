#pragma once

#include <nlohmann/json.hpp>

#include <string>

namespace clsolve::problems {

/// As XML text or an attribute. Bytes that are not UTF-8, and control characters, cannot be in it.
inline std::string xml_text(const std::string& text) {
  using nlohmann::json;
  const std::string valid =
      json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace));
  std::string result;
  for (const char c : valid) {
    if (std::string_view("&<>\"\n").find(c) != std::string_view::npos) {
      result += "&#" + std::to_string(int{c}) + ';';
    } else {
      result += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    }
  }
  return result;
}

}  // namespace clsolve::problems
