#include "krylov/row_errors.hpp"

#include <cmath>
#include <numeric>

namespace clsolve::detail {

void multiply_moduli(const context& ctx, const operator_ref& a, const matrix_ref& x,
                     const work_vector& y) {
  if (a.apply_moduli) return a.apply_moduli(ctx, x, y.ref());
  // Random signs seldom let a row's terms cancel, and hardly ever this many times running.
  constexpr int samples = 8;
  executor& exec = ctx.executor();
  const work_vector scrambled(exec, x.type, x.rows);
  const work_vector sample(exec, x.type, x.rows);
  for (int seed = 0; seed < samples; ++seed) {
    scramble(exec, x, scrambled, seed);
    a.apply(ctx, scrambled.ref(), sample.ref());
    exec.launch({family::vector, x.type}, "keep_greater", {exec.groups_for(x.rows)},
                {x.rows, seed == 0, sample, y});
  }
}

void multiply_dense_moduli(executor& exec, const matrix_ref& a, const matrix_ref& x,
                           const matrix_ref& y) {
  // A CPU task needs a few cache lines of each column.
  const extent groups = std::min(exec.groups_for(a.rows * a.cols), ceil_div(a.rows, 256));
  exec.launch({family::vector, x.type}, "multiply_dense_moduli", {groups},
              {a.rows, {a.memory, a.rows * a.cols}, x, y.memory});
}

double row_error_limit(double tolerance, element_type type) {
  return 30 * tolerance + 16 * epsilon_of(type);
}

row_errors test_rows(executor& exec, const work_vector& r, const work_vector& products,
                     const matrix_ref& b, const device_array& floors, double tolerance) {
  const extent groups = exec.groups_for(b.rows);
  const scratch parts(exec, b.type, 4 * groups);
  exec.launch({family::vector, b.type}, "sum_row_errors", {groups},
              {b.rows, r, products, b, floors, argument(b.type, row_error_limit(tolerance, b.type)),
               parts.memory()});

  const std::vector<double> sums = exec.read_moduli(parts.ref());
  const auto sum = [&](extent which) {
    const auto first = sums.begin() + which * groups;
    return std::accumulate(first, first + groups, 0.0);
  };
  // The factor lets a well-scaled system pass as soon as its plain residual does.
  const double allowed = 3 * tolerance * std::sqrt(sum(1)) +
                         2 * epsilon_of(b.type) * std::sqrt(static_cast<double>(b.rows));
  return {std::sqrt(sum(0)) / allowed, sum(2) > 0, sum(3) > 0};
}

row_sizes read_row_sizes(executor& exec, const work_vector& r, const work_vector& products,
                         const matrix_ref& b) {
  const work_vector contiguous(exec, b.type, b.rows);
  assign(exec, b, contiguous.ref());
  row_sizes rows{exec.read_moduli(r.ref()), exec.read_moduli(contiguous.ref()),
                 exec.read_moduli(products.ref())};
  for (extent i = 0; i < b.rows; ++i) rows.size[i] += rows.b[i] + smallest_normal_of(b.type);
  return rows;
}

}  // namespace clsolve::detail
