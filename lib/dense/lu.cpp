#include <clsolve/dense.hpp>

#include "dense/check_diagonal.hpp"
#include "dense/copy.hpp"
#include "dense/pivoting.hpp"
#include "dense/triangular_solve.hpp"
#include "dense/update.hpp"

#include <algorithm>

namespace clsolve::detail {
namespace {

constexpr triangle unit_lower{.upper = false, .unit = true};
constexpr triangle upper{.upper = true, .unit = false};

void factor(executor& exec, const matrix_ref& a, const matrix_ref& swaps, extent base);

/// The panel kernel needs contiguous columns, so other layouts are factored in a copy.
void factor_copy(executor& exec, const matrix_ref& a, const matrix_ref& swaps, extent base) {
  // Columns a power of two apart would compete for the same cache sets.
  const extent stride = round_up(a.rows, 32) + 16;
  const scratch room(exec, a.type, stride * a.cols);
  const matrix_ref staged = as_matrix(room.ref(), a.rows, a.cols, stride);
  copy_unchecked(exec, a, staged);
  factor(exec, staged, swaps, base);
  copy_unchecked(exec, staged, a);
}

/// Makes A's first columns, which are factored, take effect on the rest.
void eliminate(executor& exec, const matrix_ref& a, const matrix_ref& swaps, extent base) {
  const extent done = swaps.rows;
  const matrix_ref right = col_range(a, done, a.cols - done);
  const matrix_ref u = row_range(right, 0, done);
  permute_rows(exec, right, swaps, base, false);
  solve_triangle(exec, a.block(0, 0, done, done), unit_lower, u);
  subtract_product(exec, a.block(done, 0, a.rows - done, done), u,
                   row_range(right, done, a.rows - done));
}

/// Recursive LU of a matrix with no more columns than rows, which starts at row `base` of the
/// whole.
void factor(executor& exec, const matrix_ref& a, const matrix_ref& swaps, extent base) {
  const extent width = exec.profile().panel_width;
  if (a.row_stride != 1 && a.cols <= 4 * width) return factor_copy(exec, a, swaps, base);
  if (a.cols <= width)
    return exec.launch({family::lu_panel, a.type}, "lu_panel", {},
                       {a, a.rows, a.cols, swaps, base});

  const extent left = split_point(a.cols, width);
  const matrix_ref first_swaps = row_range(swaps, 0, left);
  const matrix_ref later_swaps = row_range(swaps, left, a.cols - left);
  const matrix_ref bottom = row_range(a, left, a.rows - left);
  factor(exec, col_range(a, 0, left), first_swaps, base);
  eliminate(exec, a, first_swaps, base);
  factor(exec, col_range(bottom, left, a.cols - left), later_swaps, base + left);
  permute_rows(exec, col_range(bottom, 0, left), later_swaps, base + left, false);
}

}  // namespace

pivot_status lu_factor(executor& exec, const matrix_ref& a, const matrix_ref& swaps) {
  const extent steps = std::min(a.rows, a.cols);
  require_size(swaps, steps, "the list of swaps");
  check_swaps(exec, a, swaps);
  exec.check_output(swaps, "the list of swaps");
  exec.check_output(a, "the matrix");
  if (steps > 0) {
    factor(exec, col_range(a, 0, steps), swaps, 0);
    eliminate(exec, a, swaps, 0);
  }
  return check_pivots(exec, diagonal_of(a));
}

void lu_solve(executor& exec, const matrix_ref& lu, const matrix_ref& swaps, const matrix_ref& b,
              operation op) {
  check_system(exec, lu, b);
  require_size(swaps, lu.rows, "the list of swaps");
  check_swaps(exec, lu, swaps);
  if (op == operation::plain) {
    permute_rows(exec, b, swaps, 0, false);
    solve_triangle(exec, lu, unit_lower, b);
    solve_triangle(exec, lu, upper, b);
  } else {
    const matrix_ref flipped =
        op == operation::adjoint ? lu.transposed().conjugate() : lu.transposed();
    solve_triangle(exec, flipped, upper.transposed(), b);
    solve_triangle(exec, flipped, unit_lower.transposed(), b);
    permute_rows(exec, b, swaps, 0, true);
  }
}

}  // namespace clsolve::detail
