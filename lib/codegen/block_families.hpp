#pragma once

#include "codegen/program_key.hpp"

// The families for matrices of small dense blocks. Each size of block has its own unrolled program.

namespace clsolve::detail {

namespace families {
extern const family bsrmv;
extern const family block_factors;
}  // namespace families

inline constexpr int largest_block = 8;

inline program_key block_key(const family& kernels, element_type type, int size) {
  return {kernels, type, {{"block", size}}};
}

}  // namespace clsolve::detail
