#pragma once

#include <cstdint>

namespace clsolve::test {

/// What this process has asked of OpenCL. All stay zero where calls cannot be intercepted.
struct driver_calls {
  std::int64_t buffers = 0;
  std::int64_t bytes = 0;
  std::int64_t launches = 0;
};
driver_calls calls_so_far();

}  // namespace clsolve::test
