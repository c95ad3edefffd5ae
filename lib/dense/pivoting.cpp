#include "dense/pivoting.hpp"

#include <clsolve/dense.hpp>

#include "core/fail.hpp"

#include <algorithm>

namespace clsolve::detail {
namespace {

program_key swap_key(const executor& exec, const matrix_ref& a) {
  const bool cpu = exec.tiles(a.type).cpu;
  return {family::swap_rows, a.type, {cpu ? layout_of(a) : operand_layout::general}};
}

}  // namespace

void check_row_count(const matrix_ref& a) {
  require(a.rows <= max_index, "the matrix has {} rows, but pivots are limited to {}", a.rows,
          max_index);
}

void find_pivot(executor& exec, const matrix_ref& a, extent col, extent first_row, extent end_row,
                const matrix_ref& pivot) {
  require(0 <= first_row && first_row <= end_row && end_row <= a.rows && 0 <= col && col < a.cols,
          "a {} by {} matrix has no rows [{}, {}) in column {}", a.rows, a.cols, first_row, end_row,
          col);
  check_row_count(a);
  require_size(pivot, a.count, "the pivot");
  exec.check_input(a, "the matrix");
  exec.check_output(pivot, "the pivot");
  if (pivot.empty()) return;
  exec.launch({family::find_pivot, a.type, {column_layout(a)}}, "find_pivot", {},
              {col_range(a, col, 1), first_row, end_row,
               row_range(pivot, 0, 1).batched(a.count, pivot.row_stride)});
}

void swap_rows(executor& exec, const matrix_ref& a, extent row, extent other_row) {
  require(std::min(row, other_row) >= 0 && std::max(row, other_row) < a.rows,
          "cannot swap rows {} and {} of a matrix with {}", row, other_row, a.rows);
  exec.check_output(a, "the matrix");
  if (a.empty()) return;
  exec.launch(swap_key(exec, a), "swap_two_rows", {exec.groups_for(a.cols)},
              {a, a.cols, row, other_row});
}

void permute_rows(executor& exec, const matrix_ref& a, const matrix_ref& swaps, extent base,
                  bool undo) {
  if (a.empty() || swaps.empty()) return;
  const tiles& t = exec.tiles(a.type);
  extent groups = ceil_div(a.cols, t.swap_cols);
  if (t.cpu)
    groups = std::min(
        {groups, exec.groups_for(4 * a.cols * swaps.rows), extent{exec.profile().compute_units}});
  exec.launch(swap_key(exec, a), "swap_rows", {groups},
              {a, a.cols, swaps, swaps.rows, base, a.rows, undo});
}

matrix_ref swap_lists(const executor& exec, const matrix_ref& swaps, extent count, extent length) {
  require(length <= max_index, "there are {} swaps, but pivots are limited to {}", length,
          max_index);
  require(count == 0 ? swaps.rows == 0 : swaps.rows % count == 0 && swaps.rows / count == length,
          "the list of swaps has {} elements, but {} are needed{}", swaps.rows, length,
          count == 1 ? "" : " for each member of the batch");
  require(is_contiguous(swaps), "the swaps must be contiguous, but their stride is {}",
          swaps.row_stride);
  exec.check_input(swaps, "the list of swaps");
  return row_range(swaps, 0, count == 0 ? 0 : length).batched(count, length);
}

void apply_swaps(executor& exec, const matrix_ref& a, const matrix_ref& swaps, bool undo) {
  const extent length = swaps.rows / std::max<extent>(a.count, 1);
  require(length <= a.rows, "there are {} swaps for a matrix with {} rows", length, a.rows);
  check_row_count(a);
  exec.check_output(a, "the matrix");
  permute_rows(exec, a, swap_lists(exec, swaps, a.count, length), 0, undo);
}

}  // namespace clsolve::detail
