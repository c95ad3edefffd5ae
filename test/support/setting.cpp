#include "support/setting.hpp"

#include <cstdlib>
#include <optional>

namespace clsolve::test {
namespace {

std::optional<context>& shared() {
  static std::optional<context> instance;
  return instance;
}

/// Releases the context while the driver is still loaded.
struct release_shared_context {
  static void teardown() { shared().reset(); }
};

}  // namespace

BOOST_TEST_GLOBAL_FIXTURE(release_shared_context);

bool tiny() { return std::getenv("CLSOLVE_TEST_TINY") != nullptr; }

const context& shared_context() {
  std::optional<context>& instance = shared();
  if (!instance) {
    const device target = find_device();
    instance = context::create(target, {sized(target.profile(), small_blocks(target.profile()))});
  }
  return *instance;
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
  return profile;
}

context with_profile(const device_profile& profile) {
  return context::wrap(shared_context().queue(), {profile});
}

random_source seeded() {
  const char* text = std::getenv("CLSOLVE_TEST_SEED");
  const std::uint64_t seed = text != nullptr ? std::stoull(text) : 1;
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
