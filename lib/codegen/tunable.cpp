#include "codegen/tunable.hpp"

#include "core/fail.hpp"

#include <bit>

namespace clsolve::detail {
namespace {

/// FNV-1a. A profile holds these in place of names, so that it stays trivially copyable.
std::uint32_t hash_of(std::string_view name) {
  std::uint32_t hash = 2166136261U;
  for (const char c : name) hash = (hash ^ static_cast<unsigned char>(c)) * 16777619U;
  return hash;
}

/// The entry with this name or, failing that, the first free one.
template <class Values>
auto place_for(Values& values, std::string_view name) {
  return std::ranges::find_if(values, [&](const tuned_value& entry) {
    return entry.name_hash == 0 || entry.name_hash == hash_of(name);
  });
}

}  // namespace

std::optional<extent> tunable::given_in(const device_profile& profile) const {
  if (is_field()) return field.get(profile);
  const auto* place = place_for(profile.tuned, name);
  if (place == profile.tuned.end() || place->name_hash == 0) return std::nullopt;
  return place->value;
}

extent tunable::value_in(const device_profile& profile) const {
  if (const std::optional<extent> given = given_in(profile)) return *given;
  if (profile.shape == kernel_shape::cpu) return cpu_default;
  return is_group_size ? profile.group_size : gpu_default;
}

void tunable::check(extent value) const {
  require(value >= range.least && value <= range.most,
          "the profile's {} is {}; it must be from {} to {}", name, value, range.least, range.most);
  require(!range.powers_of_two || std::has_single_bit(to_size(value)),
          "the profile's {} is {}; it must be a power of two", name, value);
}

void tunable::set_in(device_profile& profile, extent value) const {
  check(value);
  if (is_field()) return field.set(profile, value);
  auto* place = place_for(profile.tuned, name);
  require(place != profile.tuned.end(), "the profile has no space for {}", name);
  *place = {hash_of(name), static_cast<std::int32_t>(value)};
}

}  // namespace clsolve::detail
