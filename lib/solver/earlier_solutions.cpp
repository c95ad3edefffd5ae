#include "solver/earlier_solutions.hpp"

#include <clsolve/blas.hpp>

#include "blas/vector.hpp"
#include "core/list.hpp"
#include "runtime/transfer.hpp"

namespace clsolve::detail {
namespace {

using complex_list = list<std::complex<double>>;

/// The inner product of each column with each, row after row. Waits.
complex_list gram_matrix(executor& exec, const matrix_ref& columns) {
  const extent n = columns.cols;
  const scratch products(exec, columns.type, n * n);
  for (extent i = 0; i < n; ++i) {
    matrix_ref repeated = col_range(columns, i, 1);
    repeated.cols = n;
    repeated.col_stride = 0;
    checked_dot(exec, repeated, columns, row_range(products.ref(), i * n, n));
  }
  const auto read = [&]<class T>(T /*zero*/) {
    const std::vector<T> values = download<T>(exec, products.ref());
    return complex_list(values.begin(), values.end());
  };
  if (is_complex(columns.type))
    return is_double(columns.type) ? read(std::complex<double>()) : read(std::complex<float>());
  return is_double(columns.type) ? read(0.0) : read(0.0F);
}

/// Gauss and Jordan's elimination of all but the last column, which then holds its own coefficients
/// in least squares, and at its end the square of what is left. A column that depends on the
/// earlier ones gets a coefficient of zero.
void eliminate(complex_list& g, extent n, double epsilon) {
  const complex_list given = g;
  for (extent k = 0; k + 1 < n; ++k) {
    const double pivot = g[k * n + k].real();
    const bool is_sound = pivot > 100 * epsilon * given[k * n + k].real();
    for (extent j = k; j < n; ++j) g[k * n + j] = is_sound ? g[k * n + j] / pivot : 0;
    for (extent i = 0; i < n; ++i)
      for (extent j = k + 1; j < n && i != k; ++j) g[i * n + j] -= g[i * n + k] * g[k * n + j];
  }
}

}  // namespace

void earlier_solutions::add(executor& exec, const matrix_ref& x) {
  if (std::ssize(kept_) < most) kept_.emplace_back(exec, x.type, x.rows);
  std::ranges::rotate(kept_, kept_.end() - 1);
  assign(exec, x, kept_.front().ref());
}

bool earlier_solutions::make_guess(executor& exec, operator_base& a, const matrix_ref& b,
                                   const matrix_ref& x) const {
  if (kept_.empty()) return false;
  const extent n = std::ssize(kept_) + 1;
  const scratch images(exec, b.type, b.rows, n);
  extent column = 0;
  for (const device_array& earlier : kept_)
    a.apply(exec, earlier.ref(), col_range(images.ref(), column++, 1));
  assign(exec, b, col_range(images.ref(), column, 1));
  complex_list g = gram_matrix(exec, images.ref());
  const double before = g.back().real();
  eliminate(g, n, epsilon_of(b.type));
  const bool gains = std::isfinite(before) && g.back().real() < before / 4;
  for (extent k = 0; gains && k + 1 < n; ++k)
    axpby(exec, g[k * n + n - 1], kept_[to_size(k)].ref(), k == 0 ? 0 : 1, x);
  return gains;
}

}  // namespace clsolve::detail
