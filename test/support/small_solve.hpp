#pragma once

#include <clsolve/dense.hpp>

namespace clsolve::test {

/// Solves diag(2, 4) x = (6, 8), which is one launch of one program.
inline bool solves(const context& ctx, layout order = layout::column_major) {
  const buffer<float> a(ctx, {2, 0, 0, 4});
  buffer<float> x(ctx, {6, 8});
  triangular_solve(ctx, a.matrix(2, 2, order).lower(), x);
  const std::vector<float> result = x.read();
  return std::abs(result[0] - 3) < 1e-6 && std::abs(result[1] - 2) < 1e-6;
}

}  // namespace clsolve::test
