#pragma once

#include "codegen/family.hpp"

// The families of cl/solver.

namespace clsolve::detail {

namespace families {
extern const family new_values;
}  // namespace families

/// Where the inspection of new values leaves its findings. A range of sizes takes two words.
namespace value_word {
enum : int { flags = 0, nonzeros = 1, row_sizes = 2, column_sizes = 4, count = 6 };
}

namespace value_flag {
enum : int {
  other_pattern = 1,
  not_finite = 2,
  above_diagonal = 4,
  below_diagonal = 8,
  unmirrored = 16,
  zero_diagonal = 32,
  not_positive = 64,
  /// An entry has become zero.
  lost_entry = 128,
  /// A row sums to more than rounding.
  grounded = 256,
  not_negative = 512,
  /// An entry off the diagonal has that sign. Any entry that is not real raises both.
  positive_link = 1024,
  negative_link = 2048
};
}

}  // namespace clsolve::detail
