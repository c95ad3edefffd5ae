#include "dense/column_sizes.hpp"

#include <clsolve/condition.hpp>

#include "core/fail.hpp"

#include <cmath>

namespace clsolve::detail {
namespace {

/// The arguments of column_sizes.cl.
struct measure {
  band kept = {};
  bool largest = false;
  bool hermitian = false;
  bool add = false;
};

void find_sizes(executor& exec, const matrix_ref& a, const measure& how, const scratch& sizes) {
  exec.launch({family::column_sizes, a.type, {layout_of(a)}}, "column_sizes",
              {ceil_div(a.cols, exec.tiles(a.type).vector_rows)},
              {a, a.rows, a.cols, how.kept.lowest, how.kept.highest, how.largest, how.hermitian,
               how.add, sizes.memory()});
}

double largest_of(const executor& exec, const scratch& sizes) {
  double largest = 0;
  for (const double size : exec.read_moduli(sizes.ref()))
    if (std::isnan(size) || size > largest) largest = size;
  return largest;
}

void check_matrix(const executor& exec, const matrix_ref& a) {
  require_single(a, "a norm");
  exec.check_input(a, "the matrix");
}

}  // namespace

std::vector<double> column_maxima(executor& exec, const matrix_ref& a, const scratch& sizes) {
  find_sizes(exec, a, {.largest = true}, sizes);
  return exec.read_moduli(sizes.ref());
}

double one_norm(executor& exec, const matrix_ref& a) {
  check_matrix(exec, a);
  if (a.empty()) return 0;
  const scratch sums(exec, real_type(a.type), a.cols);
  find_sizes(exec, a, {}, sums);
  return largest_of(exec, sums);
}

double hermitian_one_norm(executor& exec, const matrix_ref& a, triangle part) {
  require(a.rows == a.cols && !part.unit, "a Hermitian matrix is square, with a stored diagonal");
  check_matrix(exec, a);
  const scratch sums(exec, real_type(a.type), a.cols);
  const triangle mirror{.upper = !part.upper, .unit = true};
  find_sizes(exec, a, {.kept = band_of(part), .hermitian = true}, sums);
  find_sizes(exec, a.transposed(), {.kept = band_of(mirror), .add = true}, sums);
  return largest_of(exec, sums);
}

}  // namespace clsolve::detail
