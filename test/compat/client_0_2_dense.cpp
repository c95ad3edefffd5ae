// Products, LDL^T, QR, inverses, tridiagonal systems and members that differ in size.

#include <clsolve/clsolve.hpp>

#include <cmath>
#include <cstdio>

namespace {

using clsolve::buffer;
using floats = std::vector<float>;
constexpr auto by_columns = clsolve::layout::column_major;

int failures = 0;

void expect(const floats& got, const floats& wanted, const char* what) {
  bool same = got.size() == wanted.size();
  for (std::size_t i = 0; same && i < got.size(); ++i) same = std::abs(got[i] - wanted[i]) < 1e-4F;
  if (!same) std::printf("%s is wrong\n", what);
  failures += same ? 0 : 1;
}

template <class... Numbers>
floats list(Numbers... numbers) {
  return {static_cast<float>(numbers)...};
}

void products(const clsolve::context& ctx) {
  const floats values{1, 2, 3, 4};
  const buffer<float> a(ctx, values.data(), 4);
  buffer<float> c(ctx, 4);
  buffer<float> y(ctx, {1, 1});
  const auto on_a = a.matrix(2, 2, by_columns);
  const auto on_c = c.matrix(2, 2, by_columns);
  clsolve::gemm(ctx, 1, on_a, on_a, 0, on_c);
  clsolve::herk(ctx, 1, on_a, 1, on_c.lower());
  clsolve::trmm(ctx, 1, on_a.unit_lower(), on_c);
  clsolve::trmm_right(ctx, 1, on_a.unit_upper(), on_c);
  expect(c.read(), {17, 58, 66, 246}, "a product");
  clsolve::gemv(ctx, 1, on_a, a.view().segment(0, 2), 1, y);
  clsolve::axpby(ctx, 1, y, 1, y);
  y.write_part(0, {6});
  expect(y.read_part(1, 1), {22}, "gemv");
  expect(list(clsolve::dot(ctx, a, a), clsolve::nrm2(ctx, a.view().segment(2, 2))), {30, 5},
         "a sum");
  clsolve::dot(ctx, on_a, on_a, y);
  expect(y.read(), {5, 25}, "dot");
  clsolve::nrm2(ctx, on_a, y);
  expect(y.read_part(1, 1), {5}, "nrm2");

  const clsolve::csr_matrix<float> sparse(ctx, clsolve::host_matrix<float>::dense(2, 2, values));
  const auto transpose = clsolve::csr_matrix<float>::transpose_of(ctx, sparse);
  const auto again = clsolve::csr_matrix<float>::adjoint_of(ctx, transpose);
  clsolve::spmm(ctx, 1, again.view(), on_a, 0, on_c);
  expect(c.read(), {7, 10, 15, 22}, "spmm");
}

void factors(const clsolve::context& ctx) {
  const clsolve::shape_table shapes(ctx, {{2, 2}, clsolve::member_shape{1, 1, 4, 1}}, by_columns);
  buffer<float> a(ctx, {0, 2, 2, 0, 5});
  buffer<float> below(ctx, shapes.pivots());
  buffer<std::int32_t> swaps(ctx, shapes.pivots());
  const clsolve::ldl_view all(shapes.view(a).lower(), below, swaps, clsolve::mirroring::hermitian);
  clsolve::ldl_factor(ctx, all).require_ok();
  const clsolve::inertia_report signs = clsolve::ldl_inertia(ctx, all);
  const clsolve::determinant_report<float> det = clsolve::ldl_determinant(ctx, all);
  expect(list(shapes.size(), shapes.elements(), signs.count(), signs.positive(1), signs.negative(),
              signs.zero(), det.count(), det.sign(), std::exp(det.logarithm(1))),
         {2, 5, 2, 1, 1, 0, 2, -1, 5}, "LDL^T");

  buffer<float> x(ctx, 4);
  const auto on_a = a.matrix(2, 2, by_columns);
  const auto on_x = x.matrix(2, 2, by_columns);
  const auto two = swaps.view().segment(0, 2);
  const clsolve::ldl_view first(on_a.lower(), below.view().segment(0, 2), two,
                                clsolve::mirroring::symmetric);
  clsolve::ldl_inverse(ctx, first, on_x);
  clsolve::ldl_solve(ctx, first, on_x);
  expect(x.read(), {0.25F, 0, 0, 0.25F}, "its inverse");

  // These are the LU of diag(2, 4), and the Cholesky factor of its square.
  a.write({2, 0, 0, 4, 0});
  swaps.write({0, 1, 0});
  clsolve::lu_inverse(ctx, on_a, two, on_x);
  expect(x.read(), {0.5F, 0, 0, 0.25F}, "lu_inverse");
  clsolve::cholesky_inverse(ctx, on_a.lower(), on_x);
  expect(x.read(), {0.25F, 0, 0, 0.0625F}, "cholesky_inverse");
  expect(list(std::exp(clsolve::lu_determinant(ctx, on_a, two).logarithm()),
              std::exp(clsolve::cholesky_determinant(ctx, on_a.lower()).logarithm())),
         {8, 64}, "a determinant");
}

void fits(const clsolve::context& ctx) {
  buffer<float> a(ctx, {3, 4});
  buffer<float> b(ctx, {3, 4});
  buffer<float> x(ctx, 1);
  buffer<std::int32_t> swap(ctx, 1);
  const auto on_a = a.matrix(2, 1, by_columns);
  clsolve::qr_factor(ctx, on_a, x).require_ok();
  clsolve::qr_apply(ctx, on_a, x, b, clsolve::operation::adjoint);
  expect(b.read(), {-5, 0}, "Q^H b");
  clsolve::qr_apply_right(ctx, on_a, x, b.matrix(1, 2, by_columns), clsolve::operation::adjoint);
  expect(b.read(), {3, 4}, "b Q^H");
  clsolve::qr_factor_pivoted(ctx, on_a, x, swap).require_ok();
  expect(list(clsolve::qr_rank(ctx, on_a), clsolve::qr_rank(ctx, on_a, 2.0)), {1, 0}, "the rank");

  a.write({2, 0});
  const clsolve::least_squares_report report =
      clsolve::least_squares(ctx, on_a, b, x, clsolve::least_squares_options{1e-6});
  report.require_ok();
  expect(
      list(report.ok(), report.is_shortest() && !report.message(clsolve::index_base::one).empty(),
           report.rank(), report.reciprocal_condition(), report.residual_norms()[0], x.read()[0]),
      {1, 1, 1, 1, 4, 1.5F}, "least squares");

  a.write({0, 0});
  b.write({3, 6});
  clsolve::tridiagonal_solve(ctx, x, a, x, b).require_ok();
  expect(b.read(), {4, 2}, "a tridiagonal solve");
}

}  // namespace

int main() {
  const auto ctx = clsolve::context::create_default();
  products(ctx);
  factors(ctx);
  fits(ctx);
  return failures;
}
