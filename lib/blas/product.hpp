#pragma once

#include "core/view.hpp"

#include <algorithm>

namespace clsolve::detail {

/// The operands of C -= A B, which touches only the band `kept` of C.
struct product {
  matrix_ref a;
  matrix_ref b;
  matrix_ref c;
  band kept = {};

  /// The same work, as C^T -= B^T A^T.
  product transposed() const {
    return {b.transposed(), a.transposed(), c.transposed(), kept.transposed()};
  }

  /// Calls `visit` on products that add up to this one, with a C of at most `height` by `width` and
  /// sums of at most `depth` terms.
  template <class Visitor>
  void for_each_piece(extent height, extent width, extent depth, Visitor visit) const {
    for (extent j = 0; j < c.cols; j += width) {
      const extent n = std::min(width, c.cols - j);
      for (extent i = 0; i < c.rows; i += height) {
        const extent m = std::min(height, c.rows - i);
        for (extent first = 0; first < a.cols; first += depth) {
          const extent k = std::min(depth, a.cols - first);
          visit(product{a.block(i, first, m, k), b.block(first, j, k, n), c.block(i, j, m, n),
                        kept.from(i, j)});
        }
      }
    }
  }
};

}  // namespace clsolve::detail
