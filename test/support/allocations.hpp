#pragma once

#include <cstdint>

namespace clsolve::test {

/// The OpenCL buffers that this process has made. Both stay zero where they cannot be counted.
struct allocations {
  std::int64_t count = 0;
  std::int64_t bytes = 0;
};
allocations allocations_so_far();

}  // namespace clsolve::test
