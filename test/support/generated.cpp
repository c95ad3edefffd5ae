#include "support/generated.hpp"

namespace clsolve::test {
namespace {

/// A product of random reflections.
table random_unitary(random_source& random, extent n, bool complex) {
  table q = table(n, n).triangle(false, true);
  for (extent round = 0; round < n; ++round) {
    const table v = complex ? random_table<std::complex<double>>(random, n, 1)
                            : random_table<double>(random, n, 1);
    const table along = times(v.apply(operation::adjoint), q);
    const number length = times(v.apply(operation::adjoint), v)(0, 0);
    for (extent j = 0; j < n; ++j)
      for (extent i = 0; i < n; ++i) q(i, j) -= 2 / length.real() * v(i, 0) * along(0, j);
  }
  return q;
}

long double residual_norm(const table& a, const table& b, const table& c) {
  table residual = times(a, b);
  for (extent j = 0; j < c.cols(); ++j)
    for (extent i = 0; i < c.rows(); ++i) residual(i, j) -= c(i, j);
  return host_one_norm(residual);
}

table inverse_of(const table& a) {
  const extent n = a.rows();
  table left = a;
  table inverse = table(n, n).triangle(false, true);
  for (extent k = 0; k < n; ++k) {
    extent best = k;
    for (extent i = k; i < n; ++i) best = std::abs(left(i, k)) > std::abs(left(best, k)) ? i : best;
    left.swap_rows(k, best);
    inverse.swap_rows(k, best);
    const number pivot = left(k, k);
    for (table* side : {&left, &inverse})
      for (extent j = 0; j < n; ++j) (*side)(k, j) /= pivot;
    for (extent i = 0; i < n; ++i) {
      const number multiple = i == k ? 0 : left(i, k);
      for (table* side : {&left, &inverse})
        for (extent j = 0; j < n; ++j) (*side)(i, j) -= multiple * (*side)(k, j);
    }
  }
  return inverse;
}

/// The lower bound on the 1-norm that Hager's ascent from column to column reaches in four steps.
long double climbed_norm(const table& a) {
  const extent n = a.rows();
  const auto size = [](const number& z) { return std::abs(z.real()) + std::abs(z.imag()); };
  table x(n, 1);
  for (extent i = 0; i < n; ++i) x(i, 0) = 1.0L / n;
  table y = times(a, x);
  long double best = host_one_norm(y);
  for (int step = 0; step < 4; ++step) {
    for (extent i = 0; i < n; ++i) y(i, 0) = y(i, 0) == number() ? 1 : y(i, 0) / std::abs(y(i, 0));
    const table gradient = times(a.apply(operation::adjoint), y);
    extent column = 0;
    for (extent j = 0; j < n; ++j)
      if (size(gradient(j, 0)) > size(gradient(column, 0))) column = j;
    for (extent i = 0; i < n; ++i) y(i, 0) = a(i, column);
    best = std::max(best, host_one_norm(y));
  }
  return best;
}

}  // namespace

table times(const table& a, const table& b) {
  table c(a.rows(), b.cols());
  for (extent j = 0; j < b.cols(); ++j)
    for (extent k = 0; k < a.cols(); ++k)
      for (extent i = 0; i < a.rows(); ++i) c(i, j) += a(i, k) * b(k, j);
  return c;
}

table scaled(table a, long double scale, long double row_step, long double col_step) {
  for (extent j = 0; j < a.cols(); ++j)
    for (extent i = 0; i < a.rows(); ++i)
      a(i, j) *= scale * std::pow(row_step, i) * std::pow(col_step, j);
  return a;
}

table with_condition(random_source& random, extent n, long double condition, bool complex,
                     bool definite) {
  const table u = random_unitary(random, n, complex);
  const table v = definite ? u : random_unitary(random, n, complex);
  const long double step = std::pow(condition, -1.0L / std::max<extent>(n - 1, 1));
  table a = times(scaled(u, 1, 1, step), v.apply(operation::adjoint));
  for (extent j = 0; j < n && definite; ++j) {
    a(j, j) = a(j, j).real();
    for (extent i = 0; i < j; ++i) a(i, j) = std::conj(a(j, i));
  }
  return a;
}

long double host_one_norm(const table& a) {
  long double largest = 0;
  for (extent j = 0; j < a.cols(); ++j) {
    long double sum = 0;
    for (extent i = 0; i < a.rows(); ++i) sum += std::abs(a(i, j));
    if (std::isnan(sum) || sum > largest) largest = sum;
  }
  return largest;
}

double host_reciprocal_condition(const table& a) {
  return static_cast<double>(1 / (host_one_norm(a) * host_one_norm(inverse_of(a))));
}

double estimate_bound(const table& a) {
  const table inverse = inverse_of(a);
  return std::max(4.0, static_cast<double>(1.1 * host_one_norm(inverse) / climbed_norm(inverse)));
}

double lapack_ratio(const table& a, const table& b, const table& c, double epsilon) {
  return static_cast<double>(residual_norm(a, b, c) /
                             (host_one_norm(a) * host_one_norm(b) * epsilon / 2));
}

double lapack_factor_ratio(const table& a, const table& b, const table& c, double epsilon) {
  return static_cast<double>(residual_norm(a, b, c) / (a.rows() * host_one_norm(c) * epsilon / 2));
}

}  // namespace clsolve::test
