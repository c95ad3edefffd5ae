#include "krylov/vector.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace clsolve::detail {

work_vector::work_vector(executor& exec, element_type type, extent size)
    : blocks_(ceil_div(size, exec.tiles(type).lanes)),
      padded_(exec, type, blocks_ * exec.tiles(type).lanes),
      ref_(row_range(padded_.ref(), 0, size)) {
  const extent padding = padded_.ref().rows - size;
  if (padding > 0) set_zero(exec, row_range(padded_.ref(), size, padding));
}

extent summing_groups(const executor& exec, extent size) {
  return exec.groups_for(size, exec.profile().shape == kernel_shape::cpu ? 16 : 4);
}

double power_of_two_near(double size, element_type type) {
  const int widest = is_double(type) ? 1020 : 124;
  return std::ldexp(1.0, std::clamp(std::ilogb(size), -widest, widest));
}

void combine(executor& exec, double alpha, const matrix_ref& x, double beta, const matrix_ref& y) {
  exec.launch({family::vector, y.type}, "combine", {exec.groups_for(y.rows)},
              {y.rows, {y.type, alpha}, x, {y.type, beta}, y});
}

device_array upload_reals(executor& exec, element_type type, const std::vector<double>& values) {
  if (is_double(type)) return {exec, element_type::float64, std::ssize(values), values.data()};
  std::vector<float> single(values.size());
  std::ranges::transform(values, single.begin(), [](double v) { return static_cast<float>(v); });
  return {exec, element_type::float32, std::ssize(single), single.data()};
}

void scale(executor& exec, const device_array& factors, const matrix_ref& x, const matrix_ref& y,
           const device_array& order) {
  exec.launch({family::vector, y.type}, "permute", {exec.groups_for(y.rows)},
              {y.rows, {order, factors}, x, y});
}

void fill_with_noise(executor& exec, const work_vector& y, int seed) {
  const extent n = y.ref().rows;
  exec.launch({family::vector, y.ref().type}, "fill_with_noise", {exec.groups_for(n)},
              {n, seed, y});
}

void scramble(executor& exec, const matrix_ref& x, const work_vector& y, int seed) {
  exec.launch({family::vector, x.type}, "scramble", {exec.groups_for(x.rows)},
              {x.rows, seed, x, y});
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
