#include "dense/update.hpp"

#include <algorithm>

namespace clsolve::detail {
namespace {

/// The length of the pieces, multiples of `step` and at most `longest`, that cut `total` evenly
/// into a multiple of `units`.
extent even_piece(extent total, extent step, extent longest, extent units) {
  const extent pieces = round_up(ceil_div(total, longest), units);
  return round_up(ceil_div(total, pieces), step);
}

/// CPU shape: how many cores a launch with `work` elements to move is worth waking.
extent cores_for(const executor& exec, extent work) {
  return std::min<extent>(exec.groups_for(work), exec.profile().compute_units);
}

void update_vector(executor& exec, const matrix_ref& a, const matrix_ref& x, const matrix_ref& y) {
  const tiles& t = exec.tiles(a.type);
  const extent rows =
      t.cpu ? even_piece(a.rows, t.lanes, t.vector_rows, cores_for(exec, a.rows * a.cols))
            : t.vector_rows;
  exec.launch({family::update_vector, a.type, {layout_of(a)}}, "update_vector",
              {ceil_div(a.rows, rows), y.cols}, {a, x, y, a.rows, a.cols, rows});
}

void update_cpu(executor& exec, const matrix_ref& a, const matrix_ref& b, const matrix_ref& c) {
  const tiles& t = exec.tiles(a.type);
  const packed_panels packed(exec, b, false);
  // Tasks that share rows each pack them, so columns are split only when rows are too few.
  const extent cores = cores_for(exec, c.rows * c.cols * ceil_div(a.cols, t.tile_cols));
  const extent down = std::clamp<extent>(c.rows / t.update_rows, 1, cores);
  const extent rows = even_piece(c.rows, t.tile_rows, t.update_rows, down);
  const extent cols = even_piece(c.cols, t.tile_cols, c.cols, ceil_div(cores, down));
  exec.launch({family::update, a.type, {layout_of(a), column_layout(c)}}, "update",
              {ceil_div(c.rows, rows), ceil_div(c.cols, cols)},
              {a, packed.memory(), c, c.rows, c.cols, a.cols, rows, cols});
}

void update_gpu(executor& exec, const matrix_ref& a, const matrix_ref& b, const matrix_ref& c) {
  const tiles& t = exec.tiles(a.type);
  exec.launch({family::update, a.type, {layout_of(a), layout_of(b)}}, "update",
              {ceil_div(c.rows, t.update_rows), ceil_div(c.cols, t.update_cols)},
              {a, b, c, c.rows, c.cols, a.cols});
}

/// Calls `update` on pieces of the product whose B is at most `depth` by `width`.
template <class Update>
void in_pieces(executor& exec, const matrix_ref& a, const matrix_ref& b, const matrix_ref& c,
               extent depth, extent width, Update update) {
  for (extent j = 0; j < b.cols; j += width) {
    const extent cols = std::min(width, b.cols - j);
    for (extent k = 0; k < b.rows; k += depth) {
      const extent rows = std::min(depth, b.rows - k);
      update(exec, col_range(a, k, rows), b.block(k, j, rows, cols), col_range(c, j, cols));
    }
  }
}

}  // namespace

packed_panels::packed_panels(executor& exec, const matrix_ref& b, bool upper)
    : panels_(exec, b.type, b.rows * round_up(b.cols, exec.tiles(b.type).tile_cols)) {
  exec.launch({family::pack, b.type, {layout_of(b)}}, "pack", {exec.groups_for(b.rows * b.cols)},
              {b, b.rows, b.cols, upper, memory()});
}

void subtract_product(executor& exec, matrix_ref a, matrix_ref b, matrix_ref c) {
  if (c.empty() || a.cols == 0) return;

  // Equivalent products reduce what the kernels must handle: C is plain, with its rows running
  // forwards in memory and its columns contiguous if anything is.
  if (c.cols > few_columns && (c.rows <= few_columns || !prefers_columns(c))) {
    a = std::exchange(b, a.transposed()).transposed();
    c = c.transposed();
  }
  if (c.conjugated) {
    a = a.conjugate();
    b = b.conjugate();
    c = c.conjugate();
  }
  if (c.row_stride < 0) {
    a = reverse_rows(a);
    c = reverse_rows(c);
  }
  if (a.col_stride < 0) {
    a = reverse_cols(a);
    b = reverse_rows(b);
  }

  const tiles& t = exec.tiles(a.type);
  if (c.cols <= few_columns) return update_vector(exec, a, b, c);
  // The pieces keep packed B in the last-level cache, and a GPU's grid within NVIDIA's limit.
  if (t.cpu) return in_pieces(exec, a, b, c, extent{2} * t.update_depth, 2400, update_cpu);
  in_pieces(exec, a, b, c, b.rows, extent{65535} * t.update_cols, update_gpu);
}

}  // namespace clsolve::detail
