#include "command/devices.hpp"

#include "command/commands.hpp"

namespace clsolve::command {
namespace {

const char* kind_name(device_kind kind) {
  if (kind == device_kind::gpu) return "gpu";
  return kind == device_kind::cpu ? "cpu" : "other";
}

}  // namespace

json device_json(const device& d) {
  return {{"name", d.name()},
          {"kind", kind_name(d.kind())},
          {"vendor", d.vendor()},
          {"platform", d.platform()},
          {"driver", d.driver_version()},
          {"compute_units", d.profile().compute_units},
          {"memory", d.memory()},
          {"double", d.supports_double()}};
}

std::string device_text(const device& d) {
  return fmt::format("{}\n   {}, {} compute units, {:.1f} GiB, {}\n   {}, driver {}", d.name(),
                     kind_name(d.kind()), d.profile().compute_units,
                     static_cast<double>(d.memory()) * 0x1p-30,
                     d.supports_double() ? "single and double precision" : "single precision only",
                     d.platform(), d.driver_version());
}

void run_devices(bool as_json) {
  // With no device at all, this throws the error that says what to install.
  find_device("0");
  json list = json::array();
  for (const device& d : list_devices()) {
    if (!as_json) fmt::print("{}: {}\n", list.size(), device_text(d));
    list.push_back(device_json(d));
  }
  if (as_json) print_json(list);
}

}  // namespace clsolve::command
