#include "blas/reductions.hpp"

#include <clsolve/blas.hpp>

#include "codegen/blas_families.hpp"
#include "codegen/snippets.hpp"
#include "core/fail.hpp"
#include "runtime/launch.hpp"
#include "runtime/transfer.hpp"
#include "runtime/validation.hpp"

#include <numeric>

namespace clsolve::detail {
namespace {

void sum_squares(executor& exec, const matrix_ref& x, const grid& groups, const scratch& parts) {
  launch(exec, {families::vector, x.type}, "sum_squares", groups,
         {x,
          x.rows,
          x.cols,
          {x.type, square_limit(x.type)},
          {x.type, square_shrink(x.type)},
          parts.memory()});
}

void column_dots(executor& exec, const matrix_ref& x, const matrix_ref& y, const matrix_ref& dots) {
  if (dots.empty()) return;
  const grid groups = grid_for_sums(exec, y.count == 1 ? x : y, 1);
  const scratch parts(exec, y.type, groups.x * dots.rows);
  launch(exec, {families::vector, y.type}, "sum_products", groups,
         {x, y, y.rows, y.cols, parts.memory()});
  launch_loop(exec, {families::vector, y.type}, "finish_dots", dots.rows,
              {parts.memory(), groups.x, dots.rows, argument::vector(dots)});
}

void check_pair(const executor& exec, const matrix_ref& x, const matrix_ref& y) {
  require(x.rows == y.rows && x.cols == y.cols, "x is {} by {}, but y is {} by {}", x.rows, x.cols,
          y.rows, y.cols);
  require(is_scalar(x.type), "the elements must be real or complex");
  require(x.count == y.count || x.count == 1 || y.count == 1, "x is a batch of {}, but y of {}",
          x.count, y.count);
  check_input(exec, x, "x");
  check_input(exec, y, "y");
}

void check_results(const executor& exec, const matrix_ref& x, const matrix_ref& results) {
  require_size(results, x.cols * x.count, "the vector of results");
  check_output(exec, results, "the vector of results");
}

void require_one_column(const matrix_ref& x) {
  require(x.cols == 1 && x.count == 1,
          "several columns or members have a result each, so they need a vector of results");
}

}  // namespace

grid grid_for_sums(const executor& exec, const matrix_ref& x, extent sums) {
  grid groups = grid_by_columns(exec, families::vector, x);
  groups.x = std::min(groups.x, ceil_div(4 * extent{exec.profile().compute_units}, x.count));
  groups.barriers =
      with_sums(exec, families::vector, groups.x, sums * ceil_div(x.cols, groups.y)).barriers;
  return groups;
}

double norm_from_squares(const double* parts, extent groups, element_type type) {
  const auto root = [&](extent which) {
    return std::sqrt(std::accumulate(parts + which * groups, parts + (which + 1) * groups, 0.0));
  };
  const double shrink = square_shrink(type);
  return std::hypot(root(0) / shrink, std::hypot(root(1), root(2) * shrink));
}

double nrm2(executor& exec, const matrix_ref& x) {
  const extent groups = groups_for(exec, families::vector, x.rows);
  const scratch parts(exec, x.type, 3 * groups);
  sum_squares(exec, x, with_sums(exec, families::vector, groups, 3), parts);
  return norm_from_squares(download_moduli(exec, parts.ref()).data(), groups, x.type);
}

void column_norms(executor& exec, const matrix_ref& x, const matrix_ref& norms) {
  if (norms.empty()) return;
  const grid groups = grid_for_sums(exec, x, 3);
  const scratch parts(exec, x.type, 3 * groups.x * norms.rows);
  sum_squares(exec, x, groups, parts);
  launch_loop(exec, {families::vector, x.type}, "finish_norms", norms.rows,
              {parts.memory(),
               groups.x,
               norms.rows,
               {x.type, square_shrink(x.type)},
               argument::vector(norms)});
}

void checked_dot(executor& exec, const matrix_ref& x, const matrix_ref& y,
                 const matrix_ref& results) {
  check_pair(exec, x, y);
  check_results(exec, y.count == 1 ? x : y, results);
  column_dots(exec, x, y, results);
}

void checked_dot(executor& exec, const matrix_ref& x, const matrix_ref& y, void* result) {
  check_pair(exec, x, y);
  require_one_column(x);
  require_one_column(y);
  const scratch dot(exec, y.type, 1);
  column_dots(exec, x, y, dot.ref());
  download(exec, dot.ref(), result);
}

void checked_nrm2(executor& exec, const matrix_ref& x, const matrix_ref& results) {
  check_pair(exec, x, x);
  check_results(exec, x, results);
  column_norms(exec, x, results);
}

double checked_nrm2(executor& exec, const matrix_ref& x) {
  check_pair(exec, x, x);
  require_one_column(x);
  return nrm2(exec, x);
}

}  // namespace clsolve::detail
