#include "krylov/vector.hpp"

#include <cmath>
#include <numeric>

namespace clsolve::detail {
void combine(executor& exec, double alpha, const matrix_ref& x, double beta, const matrix_ref& y) {
  exec.launch({family::vector, y.type}, "combine", {exec.groups_for(y.rows)},
              {y.rows, {y.type, alpha}, x, {y.type, beta}, y});
}

void fill_with_noise(executor& exec, const scratch& y) {
  const extent n = y.ref().rows;
  exec.launch({family::vector, y.ref().type}, "fill_with_noise", {exec.groups_for(n)},
              {n, y.memory()});
}

void scramble(executor& exec, const matrix_ref& x, const scratch& y) {
  exec.launch({family::vector, x.type}, "scramble", {exec.groups_for(x.rows)},
              {x.rows, x, y.memory()});
}

double norm(executor& exec, const matrix_ref& x) {
  // 2^31 squares of numbers up to the limit have a finite sum, and so have the shrunken ones.
  const double limit = is_double(x.type) ? 0x1p480 : 0x1p44;
  const double shrink = is_double(x.type) ? 0x1p-600 : 0x1p-86;
  const extent groups = exec.groups_for(x.rows);
  const scratch parts(exec, x.type, 3 * groups);
  exec.launch({family::vector, x.type}, "sum_squares", {groups},
              {x.rows, x, {x.type, limit}, {x.type, shrink}, parts.memory()});

  const std::vector<double> sums = exec.read_moduli(parts.ref());
  const auto root = [&](extent which) {
    const auto first = sums.begin() + which * groups;
    return std::sqrt(std::accumulate(first, first + groups, 0.0));
  };
  return std::hypot(root(0) / shrink, std::hypot(root(1), root(2) * shrink));
}

}  // namespace clsolve::detail
