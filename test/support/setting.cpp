#include "support/setting.hpp"

#include <optional>

namespace clsolve::test {
namespace {

struct state {
  setting now;
  std::optional<context> shared;
  std::string skip_reason;
};

state& current() {
  static state instance;
  return instance;
}

}  // namespace

device_profile profile_named(const device& target, const std::string& name) {
  const bool is_file =
      std::filesystem::is_regular_file(name) || name.find_first_of("./\\") != std::string::npos;
  return is_file ? read_profile(name, target) : target.profile(name);
}

void use(const setting& next) {
  current().shared.reset();
  current().now = next;
}

void use_seed(std::uint64_t seed) { current().now.seed = seed; }

void skip(const std::string& reason) {
  BOOST_TEST_MESSAGE("skipped: " << reason);
  current().skip_reason = reason;
}

std::string take_skip_reason() { return std::exchange(current().skip_reason, {}); }

bool tiny() { return current().now.tiny; }

const context& shared_context() {
  auto& [now, shared, skip_reason] = current();
  if (!shared) {
    const device target = find_device(now.device);
    device_profile profile = now.shape ? target.profile(*now.shape) : target.profile();
    if (!now.profile.empty()) profile = profile_named(target, now.profile);
    // CLBlast, whose first build takes long, has cases of its own.
    profile.clblast_crossover = 0;
    shared = context::create(target, {sized(profile, small_blocks(profile))});
  }
  return *shared;
}

device_profile small_blocks(device_profile profile) {
  profile.compute_units = 3;
  profile.local_memory = 16384;
  profile.group_size = std::min(profile.group_size, 32);
  profile.accumulator_bytes = 64;
  profile.update_rows = 8;
  profile.update_depth = 8;
  profile.diagonal_block = 8;
  profile.vector_block = 8;
  profile.panel_width = 3;
  profile.task_size = 16;
  set_tuning(profile, "getrf.block", 6);
  set_tuning(profile, "member.order", 8);
  set_tuning(profile, "geqrf.rows", 16);
  set_tuning(profile, "fronts.panel", 2);
  set_tuning(profile, "fronts.group_size", std::min(profile.group_size, 8));
  return profile;
}

context with_profile(const device_profile& profile) {
  return context::wrap(shared_context().queue(), {profile});
}

random_source seeded() {
  const std::uint64_t seed = current().now.seed;
  BOOST_TEST_MESSAGE("seed " << seed);
  return random_source(seed);
}

void check_throws(const std::function<void()>& action, std::string_view part, error_code code) {
  try {
    action();
    BOOST_ERROR("nothing was thrown; expected \"" << part << '"');
  } catch (const error& e) {
    BOOST_TEST((e.code() == code), "wrong error code with: " << e.what());
    BOOST_TEST(std::string_view(e.what()).find(part) != std::string_view::npos,
               '"' << e.what() << "\" lacks \"" << part << '"');
  }
}

}  // namespace clsolve::test
