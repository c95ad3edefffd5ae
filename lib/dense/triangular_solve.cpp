#include "dense/triangular_solve.hpp"

#include <clsolve/dense.hpp>

#include "core/fail.hpp"
#include "dense/update.hpp"

namespace clsolve::detail {
namespace {

bool uses_strips(const tiles& t, const matrix_ref& b) { return t.cpu && b.cols > few_columns; }

void solve_diagonal_block(executor& exec, const matrix_ref& l, bool unit, const matrix_ref& b) {
  const tiles& t = exec.tiles(l.type);
  if (uses_strips(t, b)) {
    const packed_panels packed(exec, l.transposed(), true);
    exec.launch({family::solve_strip, l.type, {layout_of(b)}}, "solve_strip",
                {ceil_div(b.cols, t.tile_rows)}, {packed.memory(), l.rows, unit, b, b.cols});
  } else {
    exec.launch({family::substitute, l.type, {layout_of(l), layout_of(b)}}, "substitute",
                {ceil_div(b.cols, t.substitute_cols)}, {l, l.rows, unit, b, b.cols});
  }
}

/// Solves L X = B in place. Every other side, triangle and transpose is mapped onto this one.
void solve_lower(executor& exec, const matrix_ref& l, bool unit, const matrix_ref& b) {
  const tiles& t = exec.tiles(l.type);
  const extent block = uses_strips(t, b) ? t.strip_block : t.substitute_block;
  if (l.rows <= block) return solve_diagonal_block(exec, l, unit, b);

  const extent top = split_point(l.rows, block);
  const extent rest = l.rows - top;
  const matrix_ref b1 = row_range(b, 0, top);
  const matrix_ref b2 = row_range(b, top, rest);
  solve_lower(exec, l.block(0, 0, top, top), unit, b1);
  subtract_product(exec, l.block(top, 0, rest, top), b1, b2);
  solve_lower(exec, l.block(top, top, rest, rest), unit, b2);
}

}  // namespace

void solve_triangle(executor& exec, const matrix_ref& a, triangle part, const matrix_ref& b) {
  if (b.empty()) return;
  if (!part.upper) return solve_lower(exec, a, part.unit, b);
  solve_lower(exec, reverse_rows(reverse_cols(a)), part.unit, reverse_rows(b));
}

void check_system(const executor& exec, const matrix_ref& a, const matrix_ref& b) {
  require(a.rows == a.cols, "the matrix is {} by {}, but a solve needs a square one", a.rows,
          a.cols);
  require(b.rows == a.rows, "the matrix is {0} by {0}, but each right-hand side has {1} elements",
          a.rows, b.rows);
  exec.check_input(a, "the matrix");
  exec.check_output(b, "the right-hand side");
  require_distinct(a, b, "the matrix and the right-hand side");
}

void triangular_solve(executor& exec, const matrix_ref& a, triangle part, const matrix_ref& b) {
  check_system(exec, a, b);
  solve_triangle(exec, a, part, b);
}

}  // namespace clsolve::detail
