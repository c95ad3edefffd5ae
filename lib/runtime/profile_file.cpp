#include <clsolve/profile_file.hpp>

#include "codegen/tuning.hpp"
#include "core/fail.hpp"
#include "core/output_file.hpp"

#include <nlohmann/json.hpp>

#include <fstream>

namespace clsolve {

using namespace detail;
using json = nlohmann::ordered_json;

namespace {

/// Version 2 adds the parameters of single families, and version 3 the device's rates. A profile is
/// saved in the first version that holds it.
constexpr int newest_version = 3;
constexpr std::size_t longest_file = 16384;

std::string text_of(const json& value, int indent = -1) {
  return value.dump(indent, ' ', false, json::error_handler_t::replace);
}

json names_of(const device& target) {
  return {{"device", target.name()},
          {"platform", target.platform()},
          {"driver", target.driver_version()}};
}

void set_from(const std::string& name, const json& value, device_profile& profile) {
  const tunable* row = tunable_named(name);
  if (row == nullptr)
    fail(error_code::invalid_argument, "a profile has no field {}", text_of(name));
  if (row->field.is_bool) {
    require(value.is_boolean(), "{} must be true or false", name);
    return row->set_in(profile, value.get<bool>() ? 1 : 0);
  }
  require(value.is_number_unsigned() &&
              std::cmp_less_equal(value.get<std::uint64_t>(), row->range.most),
          "{} is {}, which is not a whole number in its range, from {} to {}", name, text_of(value),
          row->range.least, row->range.most);
  row->set_in(profile, value.get<extent>());
}

device_profile parse(const std::string& text, const device& target) {
  const json file = json::parse(text, nullptr, true, true);
  require(file.is_object() && file.contains("clsolve_profile"), "it is not a clsolve profile");
  const json& version = file["clsolve_profile"];
  require(version.is_number_integer() && version >= 1 && version <= newest_version,
          "its format is version {}, and this release reads up to {}", text_of(version),
          newest_version);
  for (const char* name : {"device", "platform", "driver", "profile"})
    require(file.contains(name), "it has no {}", name);
  require(file["profile"].contains("shape"), "its profile has no shape");
  const json names = names_of(target);
  for (const auto& [name, wanted] : names.items())
    require(text_of(file.at(name)) == text_of(wanted), "it is for the {} {}, but this is {}", name,
            text_of(file.at(name)), text_of(wanted));

  json fields = file.at("profile");
  const std::string shape = fields.at("shape");
  require(shape == "cpu" || shape == "gpu", "the shape must be cpu or gpu");
  fields.erase("shape");
  device_profile profile = target.profile(shape == "cpu" ? kernel_shape::cpu : kernel_shape::gpu);
  for (const auto& [name, value] : fields.items()) set_from(name, value, profile);
  validate(profile);
  return profile;
}

}  // namespace

void write_profile(const std::filesystem::path& path, const device& target,
                   const device_profile& profile) {
  validate(profile);
  json file{{"clsolve_profile", 1}};
  file.update(names_of(target));
  json fields{{"shape", profile.shape == kernel_shape::cpu ? "cpu" : "gpu"}};
  int version = 1;
  for (const tunable* row : all_tunables()) {
    const std::optional<extent> value = row->given_in(profile);
    const bool is_rate = row->name.ends_with("_rate") || row->name == "launch_time";
    if (!value || (is_rate && value == 0)) continue;
    fields[std::string(row->name)] = row->field.is_bool ? json(*value != 0) : json(*value);
    if (is_rate || !row->is_field()) version = std::max(version, is_rate ? 3 : 2);
  }
  file["clsolve_profile"] = version;
  file["profile"] = fields;
  require(path.extension() != ".gz", "{}: a profile is not compressed", path.string());
  output_file out(path);
  out.print("{}\n", text_of(file, 2));
  out.commit();
}

device_profile read_profile(const std::filesystem::path& path, const device& target) {
  try {
    std::ifstream file(path, std::ios::binary);
    std::string text(longest_file + 1, '\0');
    file.read(text.data(), std::ssize(text));
    require(file.is_open() && !file.bad(), "it cannot be read");
    require(file.eof(), "it is over {} bytes, too long for a profile", longest_file);
    text.resize(to_size(file.gcount()));
    return parse(text, target);
  } catch (const json::exception& e) {
    fail(error_code::bad_file, "{}: it is damaged, or is not JSON in UTF-8: {}", path.string(),
         e.what());
  } catch (const error& e) {
    fail(error_code::bad_file, "{}: {}", path.string(), e.what());
  }
}

}  // namespace clsolve
