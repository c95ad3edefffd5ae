#pragma once

#include "runtime/executor.hpp"

namespace clsolve::detail {

/// Up to this many right-hand sides are treated as separate vectors.
constexpr extent few_columns = 3;

/// C -= A B, where all the dense algorithms spend their time.
void subtract_product(executor& exec, matrix_ref a, matrix_ref b, matrix_ref c);

/// CPU shape: B in the order in which the inner loop of strips.cl reads it.
class packed_panels {
 public:
  /// With `upper`, leaves out what lies below the diagonal tiles.
  packed_panels(executor& exec, const matrix_ref& b, bool upper);
  cl_mem memory() const { return panels_.memory(); }

 private:
  scratch panels_;
};

}  // namespace clsolve::detail
