#include <clsolve/profile_file.hpp>

#include "codegen/tiles.hpp"
#include "core/fail.hpp"
#include "io/output_file.hpp"

#include <nlohmann/json.hpp>

#include <fstream>

namespace clsolve {

using namespace detail;
using json = nlohmann::ordered_json;

namespace {

constexpr int format_version = 1;
constexpr std::size_t longest_file = 16384;

/// Calls `visit(name, field)` for each field that is stored under its own name and type.
template <class Profile, class Visitor>
void for_each_field(Profile& p, Visitor visit) {
  visit("compute_units", p.compute_units);
  visit("local_memory", p.local_memory);
  visit("group_size", p.group_size);
  visit("accumulator_bytes", p.accumulator_bytes);
  visit("vector_bytes", p.vector_bytes);
  visit("vector_registers", p.vector_registers);
  visit("update_rows", p.update_rows);
  visit("update_depth", p.update_depth);
  visit("diagonal_block", p.diagonal_block);
  visit("vector_block", p.vector_block);
  visit("panel_width", p.panel_width);
  visit("task_size", p.task_size);
  visit("small_order", p.small_order);
  visit("clblast_crossover", p.clblast_crossover);
  visit("one_launch", p.one_launch);
  visit("wait_limit", p.wait_limit);
  visit("widest_team", p.widest_team);
  visit("launch_work", p.launch_work);
}

std::string text_of(const json& value, int indent = -1) {
  return value.dump(indent, ' ', false, json::error_handler_t::replace);
}

json heading_for(const device& target) {
  return {{"clsolve_profile", format_version},
          {"device", target.name()},
          {"platform", target.platform()},
          {"driver", target.driver_version()}};
}

template <class Field>
void take(json& fields, const char* name, Field& field) {
  if (!fields.contains(name)) return;
  const json value = fields[name];
  fields.erase(name);
  if constexpr (std::is_same_v<Field, bool>) {
    require(value.is_boolean(), "{} must be true or false", name);
  } else {
    require(value.is_number_unsigned() && std::in_range<Field>(value.get<std::uint64_t>()),
            "{} is {}, which is not a whole number in its range", name, text_of(value));
  }
  field = value.get<Field>();
}

device_profile parse(const std::string& text, const device& target) {
  const json file = json::parse(text, nullptr, true, true);
  require(file.is_object() && file.contains("clsolve_profile"), "it is not a clsolve profile");
  require(file["clsolve_profile"] == format_version,
          "its format is version {}, and this release reads {}", text_of(file["clsolve_profile"]),
          format_version);
  for (const char* name : {"device", "platform", "driver", "profile"})
    require(file.contains(name), "it has no {}", name);
  require(file["profile"].contains("shape"), "its profile has no shape");
  const json heading = heading_for(target);
  for (const auto& [name, wanted] : heading.items())
    require(text_of(file.at(name)) == text_of(wanted), "it is for the {} {}, but this is {}", name,
            text_of(file.at(name)), text_of(wanted));

  json fields = file.at("profile");
  const std::string shape = fields.at("shape");
  require(shape == "cpu" || shape == "gpu", "the shape must be cpu or gpu");
  fields.erase("shape");
  device_profile profile = target.profile(shape == "cpu" ? kernel_shape::cpu : kernel_shape::gpu);
  for_each_field(profile, [&](const char* name, auto& field) { take(fields, name, field); });
  if (!fields.empty())
    fail(error_code::invalid_argument, "a profile has no field {}", text_of(fields.begin().key()));
  validate(profile);
  return profile;
}

}  // namespace

void write_profile(const std::filesystem::path& path, const device& target,
                   const device_profile& profile) {
  validate(profile);
  json file = heading_for(target);
  json& fields = file["profile"];
  fields["shape"] = profile.shape == kernel_shape::cpu ? "cpu" : "gpu";
  for_each_field(profile, [&](const char* name, const auto& field) { fields[name] = field; });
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
