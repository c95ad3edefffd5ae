#pragma once

#include <clsolve/device.hpp>

#include "command/json.hpp"

namespace clsolve::command {

/// As `clsolve devices` shows it.
json device_json(const device& d);
std::string device_text(const device& d);

}  // namespace clsolve::command
