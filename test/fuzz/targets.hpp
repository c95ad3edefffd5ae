#pragma once

#include <string>
#include <string_view>
#include <vector>

// What libFuzzer and the seeded property tests share.

namespace clsolve::test {

struct fuzz_target {
  std::string_view name;
  /// Returns whether the library accepted the input. Throws if it did anything that it should not.
  bool (*check)(std::string_view input);
  /// Inputs that it accepts.
  std::vector<std::string> (*seeds)();
};

const std::vector<fuzz_target>& fuzz_targets();

}  // namespace clsolve::test
