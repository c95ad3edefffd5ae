#include "dense/small_batch.hpp"

#include <bit>

namespace clsolve::detail {
namespace {

// The steps of small_batch.cl.
constexpr unsigned swap_first = 1;
constexpr unsigned with_lower = 2;
constexpr unsigned with_upper = 4;
constexpr unsigned unswap_last = 8;
constexpr unsigned unit_lower = 16;
constexpr unsigned unit_upper = 32;

/// `width` is the number of right-hand sides.
void launch(executor& exec, std::string_view kernel, const matrix_ref& a, extent count,
            extent width, std::initializer_list<argument> arguments) {
  const tiles& t = exec.tiles(a.type);
  const int order =
      std::max(static_cast<int>(std::bit_ceil(static_cast<unsigned>(a.rows))), smallest_bucket);
  const extent sets = ceil_div(count, small_systems(t, order));
  grid groups = t.cpu ? grid{std::min(sets, exec.groups_for(count * a.rows * a.rows)), 1, 1}
                      : grid{sets, ceil_div(width, small_columns(t, order)), 1};
  groups.work = work_of(a.rows + element_work, a.rows, a.rows + width, count);
  const bool exact = a.rows == order && has_exact_program(t, order);
  exec.launch({.kind = family::small_batch, .scalar = a.type, .order = order, .exact = exact},
              kernel, groups, arguments);
}

void solve(executor& exec, const matrix_ref& a, const matrix_ref& swaps, unsigned steps,
           const matrix_ref& b) {
  // Within NVIDIA's limit on a grid's height.
  constexpr extent widest = 65535;
  for (extent col = 0; col < b.cols; col += widest) {
    const matrix_ref part = col_range(b, col, std::min(widest, b.cols - col));
    launch(exec, "small_solve", a, b.count, part.cols,
           {a, a.rows, b.count, swaps, steps, part, part.cols});
  }
}

}  // namespace

bool is_small_batch(const executor& exec, const matrix_ref& a, extent count) {
  return count > 1 && a.rows == a.cols && a.rows <= exec.tiles(a.type).small_order;
}

void small_lu(executor& exec, const matrix_ref& a, const matrix_ref& swaps, pivot_record& record) {
  launch(exec, "small_lu", a, a.count, 1, {a, a.rows, a.count, swaps, record.memory()});
}

void small_cholesky(executor& exec, const matrix_ref& a, pivot_record& record) {
  launch(exec, "small_cholesky", a, a.count, 1, {a, a.rows, a.count, record.memory()});
}

void small_triangular_solve(executor& exec, const matrix_ref& a, triangle part,
                            const matrix_ref& b) {
  const unsigned unit = part.unit ? unit_lower | unit_upper : 0;
  solve(exec, a, {}, (part.upper ? with_upper : with_lower) | unit, b);
}

void small_lu_solve(executor& exec, const matrix_ref& lu, const matrix_ref& swaps,
                    const matrix_ref& b, bool transposed) {
  const unsigned pivoted = transposed ? unit_upper | unswap_last : swap_first | unit_lower;
  solve(exec, lu, swaps, with_lower | with_upper | pivoted, b);
}

}  // namespace clsolve::detail
