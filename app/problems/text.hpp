#pragma once

#include <nlohmann/json.hpp>

#include <string>

namespace clsolve::problems {

/// As XML text or an attribute. XML cannot hold control characters, which become spaces, nor
/// U+FFFE, U+FFFF and bytes that are not UTF-8, such as a surrogate's, which become U+FFFD.
inline std::string xml_text(const std::string& text) {
  using nlohmann::json;
  std::string valid = json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace));
  for (const char* forbidden : {"\xef\xbf\xbe", "\xef\xbf\xbf"})
    for (auto at = valid.find(forbidden); at != std::string::npos; at = valid.find(forbidden, at))
      valid[at + 2] = '\xbd';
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
