#pragma once

#include <clsolve/clsolve.hpp>

#include "problems/problems.hpp"

#include <boost/test/unit_test.hpp>

#include <functional>
#include <tuple>

// What device tests run on.

namespace clsolve::test {

using extent = std::int64_t;
using problems::random_source;
using scalars = std::tuple<float, double, std::complex<float>, std::complex<double>>;

template <class T>
using real_of = decltype(std::abs(T()));
template <class T>
constexpr double epsilon = std::numeric_limits<real_of<T>>::epsilon();
template <class T>
constexpr bool is_complex = !std::is_floating_point_v<T>;
/// The position of T in `scalars`, for spreading variants over the types.
template <class T>
constexpr int type_number = static_cast<int>(detail::element_type_of<T>());

template <class T>
T not_a_number() {
  return T(std::numeric_limits<real_of<T>>::quiet_NaN());
}

struct setting {
  /// As `find_device` takes it.
  std::string device = {};
  /// With neither of these, it is `device::profile()`.
  std::optional<kernel_shape> shape = std::nullopt;
  std::string profile = {};
  /// For a simulator: few and small cases, and small blocks.
  bool tiny = false;
  std::uint64_t seed = 1;
};
/// The profile that `name` stands for: a default one's, or else a file that `clsolve tune` saved.
device_profile profile_named(const device& target, const std::string& name);

/// Applies to later cases, and releases the shared context.
void use(const setting& next);

/// Changes the seed alone, which keeps the programs that have been built.
void use_seed(std::uint64_t seed);

/// Notes why the current case checks nothing.
void skip(const std::string& reason);
std::string take_skip_reason();

bool tiny();
/// `usual`, or `small` for a simulator.
template <class T>
T sized(const T& usual, const T& small) {
  return tiny() ? small : usual;
}

/// The one context that tests share, so that each program is built once.
const context& shared_context();
/// The profile with blocks so small that small problems take every path.
device_profile small_blocks(device_profile profile);
/// A context on the shared one's queue, with another profile.
context with_profile(const device_profile& profile);

/// The seed is printed with `--log_level=message`.
random_source seeded();

/// A fixture for one test case.
struct on_device {
  /// Oclgrind's record of a buffer's initialised bytes can shrink, so no case inherits workspace.
  on_device() {
    if (tiny()) ctx.release_workspace();
  }

  const context& ctx = shared_context();
  random_source random = seeded();
};

/// Whether the device has T. Otherwise the test should return; this logs why.
template <class T>
bool device_has() {
  const bool has = sizeof(real_of<T>) == 4 || shared_context().device().supports_double();
  if (!has) skip("the device has no double precision");
  return has;
}

/// Checks that `action` throws an `error` with this code, whose message contains `part`.
void check_throws(const std::function<void()>& action, std::string_view part,
                  error_code code = error_code::invalid_argument);

}  // namespace clsolve::test
