#include <clsolve/dense.hpp>

#include "blas/gemm.hpp"
#include "blas/laswp.hpp"
#include "blas/members.hpp"
#include "blas/small_batch.hpp"
#include "blas/trsm.hpp"
#include "core/fail.hpp"
#include "lapack/getrf_panel.hpp"
#include "lapack/look_ahead.hpp"
#include "lapack/pivot_record.hpp"
#include "lapack/tournament.hpp"
#include "runtime/validation.hpp"

#include <algorithm>

namespace clsolve::detail {
namespace {

/// Makes A's first columns, which are factored, take effect on the rest.
void eliminate(executor& exec, const matrix_ref& a, const matrix_ref& swaps, extent base) {
  const extent done = swaps.rows;
  const matrix_ref right = col_range(a, done, a.cols - done);
  const matrix_ref u = row_range(right, 0, done);
  laswp(exec, right, swaps, base, false);
  trsm(exec, a.block(0, 0, done, done), {.upper = false, .unit = true}, u);
  gemm(exec, a.block(done, 0, a.rows - done, done), u, row_range(right, done, a.rows - done));
}

/// Recursive LU of a matrix with no more columns than rows, which starts at row `base` of the
/// whole.
void getrf(executor& exec, const matrix_ref& a, const matrix_ref& swaps, extent base,
           pivoting rule) {
  const extent contested = rule == pivoting::tournament ? tournament_width(exec, a) : 0;
  const extent width = contested > 0 ? contested : leaf_width(exec, a);
  if (a.cols <= width)
    return (contested > 0 ? getrf_by_tournament : getrf_leaf)(exec, a, swaps, base);

  const extent left = split_point(a.cols, width);
  const matrix_ref first_swaps = row_range(swaps, 0, left);
  const matrix_ref later_swaps = row_range(swaps, left, a.cols - left);
  const matrix_ref bottom = row_range(a, left, a.rows - left);
  getrf(exec, col_range(a, 0, left), first_swaps, base, rule);
  eliminate(exec, a, first_swaps, base);
  getrf(exec, col_range(bottom, left, a.cols - left), later_swaps, base + left, rule);
  laswp(exec, col_range(bottom, 0, left), later_swaps, base + left, false);
}

/// LU of any matrix. On a GPU it is right-looking, by blocks of columns: halving would put a third
/// of the work into triangular solves, which are long chains of small launches.
void getrf_by_blocks(executor& exec, const matrix_ref& a, const matrix_ref& swaps, pivoting rule) {
  const extent block = exec.target(a.type).cpu() ? swaps.rows : exec.profile().update_depth;
  for (extent first = 0; first < swaps.rows; first += block) {
    const matrix_ref list = row_range(swaps, first, std::min(block, swaps.rows - first));
    const matrix_ref bottom = row_range(a, first, a.rows - first);
    getrf(exec, col_range(bottom, first, list.rows), list, first, rule);
    laswp(exec, col_range(bottom, 0, first), list, first, false);
    eliminate(exec, col_range(bottom, first, a.cols - first), list, first);
  }
}

/// Factors member k, or in the GPU shape a whole batch of one size, on the whole device.
void getrf_on_device(executor& exec, const matrix_ref& a, const matrix_ref& swaps, pivoting rule,
                     pivot_record& record, extent k) {
  const kernel_target target = exec.target(a.type);
  if (target.cpu()) {
    const extent side = target.tuned(getrf_block);
    if (a.rows * a.cols <= side * side)
      return getrf_by_tasks(exec, a, whole_matrix(a), swaps, 0, {record.memory(), k});
    if (!is_too_thin_to_look_ahead(target, a))
      return getrf_looking_ahead(exec, a, swaps, {record.memory(), k});
  }
  getrf_by_blocks(exec, a, swaps, rule);
  record.check(diagonal_of(a), k);
}

void getrf_by_members(executor& exec, const matrix_ref& a, const matrix_ref& swaps, pivoting rule,
                      pivot_record& record) {
  const kernel_target target = exec.target(a.type);
  const member_plan plan = plan_factorizations(target, a);
  if (plan.greatest.k > 0 && target.cpu()) {
    getrf_by_tasks(exec, a, plan, swaps, 0, {record.memory()});
  } else if (plan.greatest.k > 0) {
    launch(exec, {families::member_factor, a.type}, "member_getrf",
           {.work = plan.work / 3, .barriers = 6 * plan.greatest.k},
           {a, a.rows, a.cols, plan.most_work, argument::batch(swaps), record.memory()});
  }
  for (const extent k : plan.left_out)
    getrf_on_device(exec, member_of(a, k), list_of(swaps, a, k), rule, record, k);
}

}  // namespace

pivot_status lu_factor(executor& exec, const matrix_ref& a, const matrix_ref& all_swaps,
                       pivoting rule) {
  check_row_count(a);
  const matrix_ref swaps = swap_lists(exec, all_swaps, a);
  check_output(exec, swaps, "the list of swaps");
  check_output(exec, a, "the matrix", batch_kind::of_any_size);
  const auto record = std::make_shared<pivot_record>(exec, a.count, pivot_fault::zero_pivot);
  if (a.empty()) return pivot_status(record);

  if (is_small_batch(exec, a, a)) {
    launch_small_batch(exec, "small_getrf", a, a.count, 1, 1 + 2 * a.rows,
                       {a, a.rows, a.count, argument::batch(swaps), record->memory()});
  } else if (is_varied(a) || (a.count > 1 && exec.target(a.type).cpu())) {
    getrf_by_members(exec, a, swaps, rule, *record);
  } else {
    getrf_on_device(exec, a, swaps, rule, *record, 0);
  }
  return pivot_status(record);
}

void lu_solve(executor& exec, const matrix_ref& lu, const matrix_ref& all_swaps,
              const matrix_ref& b, operation op) {
  check_system(exec, lu, b, batch_kind::of_any_size);
  const matrix_ref swaps = swap_lists(exec, all_swaps, lu);
  if (b.empty()) return;

  const bool transposed = op != operation::plain;
  matrix_ref a = transposed ? lu.transposed() : lu;
  if (op == operation::adjoint) a = a.conjugate();
  if (is_small_batch(exec, a, b)) {
    using namespace small_steps;
    const unsigned pivoted = transposed ? unit_upper | unswap_last : swap_first | unit_lower;
    return small_getrs(exec, a, swaps, solve_lower | solve_upper | pivoted, b);
  }
  if (!transposed) permute_rows(exec, lu, swaps, b, false);
  trsm(exec, a, {.upper = false, .unit = !transposed}, b);
  trsm(exec, a, {.upper = true, .unit = transposed}, b);
  if (transposed) permute_rows(exec, lu, swaps, b, true);
}

pivot_status lu_factor_solve(executor& exec, const matrix_ref& a, const matrix_ref& b) {
  check_system(exec, a, b);
  require(a.count == b.count, "A has {} members, but B has {}", a.count, b.count);
  if (is_small_batch(exec, a, b) && !b.empty() && b.cols <= tallest_grid) {
    const auto record = std::make_shared<pivot_record>(exec, a.count, pivot_fault::zero_pivot);
    launch_small_batch(exec, "small_gesv", a, a.count, b.cols, 1 + 5 * a.rows,
                       {a, a.rows, a.count, record->memory(), b, b.cols});
    return pivot_status(record);
  }
  // Not from the workspace, which would keep this large array for good.
  const device_array factors(exec, a.type, a.rows * a.cols * a.count);
  const scratch swaps(exec, element_type::int32, a.rows * a.count);
  const matrix_ref lu = packed_like(a, factors.ref().memory);
  copy(exec, a, lu);
  pivot_status status = lu_factor(exec, lu, swaps.ref());
  lu_solve(exec, lu, swaps.ref(), b, operation::plain);
  return status;
}

}  // namespace clsolve::detail
