#include "blas/vector.hpp"

#include "codegen/blas_families.hpp"

#include <algorithm>
#include <cmath>

namespace clsolve::detail {

work_vector::work_vector(executor& exec, element_type type, extent size)
    : blocks_(ceil_div(size, exec.target(type).lanes())),
      padded_(exec, type, blocks_ * exec.target(type).lanes()),
      ref_(row_range(padded_.ref(), 0, size)) {
  const extent padding = padded_.ref().rows - size;
  if (padding > 0) set_zero(exec, row_range(padded_.ref(), size, padding));
}

double power_of_two_near(double size, element_type type) {
  const int widest = is_double(type) ? 1020 : 124;
  return std::ldexp(1.0, std::clamp(std::ilogb(size), -widest, widest));
}

void axpby(executor& exec, std::complex<double> alpha, const matrix_ref& x,
           std::complex<double> beta, const matrix_ref& y) {
  const auto is_plain = [](const matrix_ref& v) {
    return !v.conjugated && v.count == 1 && v.table == nullptr;
  };
  const argument a(y.type, alpha);
  const argument b(y.type, beta);
  if (y.cols == 1 && is_plain(x) && is_plain(y))
    return launch_loop(exec, {families::vector, y.type}, "axpby", y.rows,
                       {y.rows, a, argument::vector(x), b, argument::vector(y)});
  launch(exec, {families::geadd, y.type}, "geadd", grid_by_columns(exec, families::geadd, y),
         {x, y, y.rows, y.cols, a, b});
}

void permute(executor& exec, const device_array& order, const device_array& scales,
             const matrix_ref& x, const matrix_ref& y) {
  launch(exec, {families::permute, y.type}, "permute", grid_by_columns(exec, families::permute, y),
         {x, y, y.rows, y.cols, {order, scales}});
}

void fill_with_noise(executor& exec, const work_vector& y, noise_kind kind) {
  scramble(exec, {.type = y.ref().type, .rows = y.ref().rows}, y, kind);
}

void scramble(executor& exec, const matrix_ref& x, const work_vector& y, noise_kind kind) {
  launch_loop(
      exec, {families::vector, x.type}, "scramble", x.rows,
      {x.rows, kind.seed, {x.type, kind.centre}, {x.type, kind.spread}, argument::vector(x), y});
}

void scramble_columns(executor& exec, const matrix_ref& x, const matrix_ref& y, noise_kind kind) {
  const extent size = x.col_stride * x.cols * x.count;
  launch_loop(exec, {families::vector, x.type}, "scramble", size,
              {size,
               kind.seed,
               {x.type, kind.centre},
               {x.type, kind.spread},
               argument::vector({x.memory, x.type, size, 1, 1, size}),
               y.memory});
}

}  // namespace clsolve::detail
