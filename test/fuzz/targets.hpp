#pragma once

#include <clsolve/error.hpp>

#include <optional>
#include <stdexcept>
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
/// Those of them that are for the files of other programs.
std::vector<fuzz_target> file_targets();

inline void insist(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

/// Nothing if `read` throws an `error` with this code.
template <class Read>
auto unless_refused(error_code code, const Read& read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const error& e) {
    if (e.code() != code) throw;
    return std::nullopt;
  }
}

}  // namespace clsolve::test
