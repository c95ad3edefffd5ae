#include <clsolve/clsolve.hpp>

#include "doctor/host.hpp"

#include <numeric>

namespace clsolve::doctor {
namespace {

/// Past the blocks of every default profile, and no multiple of any.
constexpr extent order = 301;
/// Of a batch's members: too large for a team's registers, and small enough for one launch.
constexpr extent member_order = 45;

template <class T>
class dense_operand {
 public:
  dense_operand(const context& ctx, const host_matrix<T>& a)
      : values_(ctx, a.values()), view_(values_.matrix(a.rows(), a.cols(), layout::column_major)) {}
  dense_operand(const context& ctx, extent rows, const std::vector<T>& values)
      : dense_operand(ctx, host_matrix<T>::dense(rows, std::ssize(values) / rows, values)) {}

  const matrix_view<T>& view() const { return view_; }
  std::vector<T> read() const { return values_.read(); }

 private:
  buffer<T> values_;
  matrix_view<T> view_;
};

template <class T>
host_matrix<T> random_matrix(extent rows, extent cols) {
  return host_matrix<T>::dense(rows, cols, random_values<T>(rows * cols, 1));
}

/// Symmetric, with a dominant diagonal whose entry i has the sign `sign(i)`.
template <class T, class Sign>
host_matrix<T> symmetric(extent n, Sign sign) {
  const host_matrix<T> a = banded<T>(n, n / 2, n / 2);
  return dense_from<T>(n, n, [&](extent i, extent j, double /*r*/) {
    return entry_of(a, std::max(i, j), std::min(i, j)) * static_cast<T>(i == j ? sign(i) : 1);
  });
}

/// Has `solve(A, B)` overwrite B with X, for a known X of so many columns.
template <class T, class Solve>
comparison solves(const context& ctx, const host_matrix<T>& a, extent columns, Solve solve) {
  const std::vector<T> x = random_values<T>(a.cols() * columns);
  const dense_operand<T> on_a(ctx, a);
  const dense_operand<T> b(ctx, a.rows(), times(a, x));
  solve(on_a.view(), b.view());
  return compare(b.read(), x);
}

template <class T>
comparison copy_to_rows(const context& ctx) {
  const host_matrix<T> a = random_matrix<T>(order, 70);
  buffer<T> to(ctx, order * 70);
  copy(ctx, dense_operand<T>(ctx, a).view(), to.matrix(order, 70, layout::row_major));
  return compare(to.read(), transposed(a).values(), 0);
}

/// The norm of a sum of two vectors, or the sum of two matrices.
template <class T>
comparison add(const context& ctx, extent columns) {
  const std::vector<T> x = random_values<T>(20001 * columns);
  std::vector<T> y = random_values<T>(20001 * columns, 3);
  const dense_operand<T> on_y(ctx, 20001, y);
  axpby(ctx, 2, dense_operand<T>(ctx, 20001, x).view(), -3, on_y.view());
  std::ranges::transform(x, y, y.begin(), [](T u, T v) { return 2 * u - 3 * v; });
  const comparison sum = compare(on_y.read(), y);
  if (columns > 1 || !sum.holds()) return sum;
  return compare_number<T>(nrm2(ctx, on_y.view()), problems::two_norm(y));
}

template <class T>
comparison multiply_by(const context& ctx, extent n, extent columns) {
  const host_matrix<T> a = random_matrix<T>(n, n);
  const std::vector<T> b = random_values<T>(n * columns);
  const dense_operand<T> c(ctx, n, b);
  gemm(ctx, 1, dense_operand<T>(ctx, a).view(), dense_operand<T>(ctx, n, b).view(), 0, c.view());
  return compare(c.read(), times(a, b));
}

template <class T>
comparison substitute(const context& ctx, extent columns) {
  return solves(ctx, banded<T>(order, order, 0), columns,
                [&](const auto& a, const auto& b) { triangular_solve(ctx, a.lower(), b); });
}

template <class T>
comparison find_a_zero(const context& ctx) {
  const dense_operand<T> a(ctx, dense_from<T>(order, order, [](extent i, extent j, double r) {
                             return i == 200 && j == 200 ? 0 : 2 + r;
                           }));
  const pivot_status status = check_diagonal(ctx, a.view().lower());
  return compare_number<T>(status.ok() ? -1 : static_cast<double>(status.row()), 200);
}

template <class T>
comparison find_the_largest(const context& ctx) {
  const std::vector<T> column = random_values<T>(5000);
  buffer<std::int32_t> row(ctx, 1);
  find_pivot(ctx, dense_operand<T>(ctx, 5000, column).view(), 0, 0, 5000, row);
  const auto largest = std::ranges::max_element(column, {}, [](T v) { return std::abs(v); });
  return compare(row.read(), std::vector{largest - column.begin()}, 0);
}

template <class T>
std::vector<T> with_swaps(const host_matrix<T>& a, const std::vector<std::int32_t>& swaps) {
  std::vector<T> values = a.values();
  for (auto column = values.begin(); column != values.end(); column += a.rows())
    for (extent k = 0; k < std::ssize(swaps); ++k)
      std::swap(column[k], column[std::clamp<extent>(swaps.begin()[k], 0, a.rows() - 1)]);
  return values;
}

template <class T>
comparison swap_at_random(const context& ctx) {
  const host_matrix<T> a = random_matrix<T>(order, 11);
  problems::random_source random(3);
  std::vector<std::int32_t> swaps(order);
  for (std::int32_t& row : swaps) row = static_cast<std::int32_t>(random.below(order));
  const dense_operand<T> on_a(ctx, a);
  const buffer<std::int32_t> on_swaps(ctx, swaps);
  apply_swaps(ctx, on_a.view(), on_swaps);
  return compare(on_a.read(), with_swaps(a, swaps), 0);
}

/// Compares L U with P A.
template <class T, class Factor>
comparison factor_lu(const context& ctx, extent rows, extent cols, Factor factor) {
  const host_matrix<T> a = random_matrix<T>(rows, cols);
  const dense_operand<T> on_a(ctx, a);
  buffer<std::int32_t> swaps(ctx, cols);
  factor(ctx, on_a.view(), swaps).require_ok();
  const auto lu = host_matrix<T>::dense(rows, cols, on_a.read());
  const auto l = dense_from<T>(rows, cols, [&](extent i, extent j, double /*r*/) {
    return i > j ? entry_of(lu, i, j) : static_cast<T>(i == j);
  });
  const auto u = dense_from<T>(cols, cols, [&](extent i, extent j, double /*r*/) {
    return i <= j ? entry_of(lu, i, j) : 0;
  });
  return compare(times(l, u.values()), with_swaps(a, swaps.read()));
}

template <class T>
comparison factor_cholesky(const context& ctx) {
  return solves(ctx, symmetric<T>(order, [](extent /*i*/) { return 1; }), 1,
                [&](const auto& a, const auto& b) {
                  cholesky_factor(ctx, a.lower()).require_ok();
                  cholesky_solve(ctx, a.lower(), b);
                });
}

template <class T>
comparison factor_ldl(const context& ctx) {
  // With its rows exchanged in pairs, the large entries make blocks of two.
  const host_matrix<T> small = symmetric<T>(order - 1, [](extent /*i*/) { return 0; });
  const auto paired = dense_from<T>(order - 1, order - 1, [&](extent i, extent j, double /*r*/) {
    return i == (j ^ 1) ? T(order) : entry_of(small, i, j);
  });
  return solves(ctx, paired, 1, [&](const auto& a, const auto& b) {
    buffer<T> subdiagonal(ctx, a.rows());
    buffer<std::int32_t> swaps(ctx, a.rows());
    const ldl_view<T> factors(a.lower(), subdiagonal, swaps);
    ldl_factor(ctx, factors).require_ok();
    ldl_solve(ctx, factors, b);
  });
}

template <class T>
comparison factor_qr(const context& ctx, bool pivoted) {
  return solves(ctx, banded<T>(100, 50, 50), 1, [&](const auto& a, const auto& b) {
    buffer<T> tau(ctx, a.rows());
    buffer<std::int32_t> swaps(ctx, a.rows());
    (pivoted ? qr_factor_pivoted(ctx, a, tau, swaps) : qr_factor(ctx, a, tau)).require_ok();
    qr_apply(ctx, a, tau, b, operation::adjoint);
    triangular_solve(ctx, a.upper(), b);
    if (pivoted) undo_swaps(ctx, b, swaps);
  });
}

template <class T>
comparison take_determinant(const context& ctx) {
  const host_matrix<T> l = banded<T>(order, 1, 0);
  long double logarithm = 0;
  for (extent i = 0; i < order; ++i) logarithm += 2 * std::log(double{entry_of(l, i, i)});
  return compare_number<T>(
      cholesky_determinant(ctx, dense_operand<T>(ctx, l).view().lower()).logarithm(), logarithm);
}

template <class T>
comparison take_norm(const context& ctx) {
  const host_matrix<T> a = random_matrix<T>(order, order);
  std::vector<long double> sums(order);
  a.for_each([&](extent /*i*/, extent j, T value) { sums.begin()[j] += std::abs(value); });
  return compare_number<T>(one_norm(ctx, dense_operand<T>(ctx, a).view()), problems::largest(sums));
}

/// The estimate is exact for a diagonal matrix, which is its own LU factorization.
template <class T>
comparison estimate_condition(const context& ctx) {
  const dense_operand<T> a(ctx, dense_from<T>(order, order, [](extent i, extent j, double r) {
                             if (i != j) return 0.0;
                             return i == 200 ? 0.25 : 2 + r;
                           }));
  return compare_number<T>(lu_reciprocal_condition(ctx, a.view(), 1), 0.25);
}

/// Right single-precision factors need no fallback to double.
comparison solve_mixed(const context& ctx) {
  return solves(ctx, banded<double>(order, order, order), 1, [&](const auto& a, const auto& b) {
    buffer<double> x(ctx, order);
    if (mixed_solve(ctx, a, b, x).fallback() == mixed_fallback::none) copy(ctx, x, b);
  });
}

template <class T>
comparison solve_tridiagonal(const context& ctx) {
  return solves(ctx, banded<T>(order, 1, 1), 1, [&](const auto& a, const auto& b) {
    const auto band = [&](extent size, extent offset) {
      return vector_view<T>::strided(a.handle(), size, order + 1, offset);
    };
    tridiagonal_solve(ctx, band(order - 1, 1), band(order, 0), band(order - 1, order), b)
        .require_ok();
  });
}

/// Has `solve(A, B)` solve a batch of systems of these orders, each with `above` diagonals over the
/// main one.
template <class T, class Solve>
comparison solve_batch(const context& ctx, const std::vector<extent>& orders, extent above,
                       Solve solve) {
  std::vector<member_shape> matrices;
  std::vector<member_shape> vectors;
  std::vector<T> a;
  std::vector<T> b;
  std::vector<T> x;
  for (const extent n : orders) {
    const host_matrix<T> member = banded<T>(n, n, above);
    const std::vector<T> known = random_values<T>(n, x.size());
    matrices.push_back({n, n});
    vectors.push_back({n, 1});
    std::ranges::copy(member.values(), std::back_inserter(a));
    std::ranges::copy(times(member, known), std::back_inserter(b));
    std::ranges::copy(known, std::back_inserter(x));
  }
  buffer<T> on_a(ctx, a);
  buffer<T> on_b(ctx, b);
  const shape_table a_shapes(ctx, matrices);
  const shape_table b_shapes(ctx, vectors);
  const extent n = orders.front();
  const extent count = std::ssize(orders);
  if (orders.back() == n) {
    solve(on_a.matrix(n, n, layout::column_major).batched(count, n * n),
          on_b.matrix(n, 1, layout::column_major).batched(count, n));
  } else {
    solve(a_shapes.view(on_a), b_shapes.view(on_b));
  }
  return compare(on_b.read(), x);
}

template <class T>
comparison batch_lu(const context& ctx, const std::vector<extent>& orders) {
  buffer<std::int32_t> swaps(ctx, std::reduce(orders.begin(), orders.end()));
  return solve_batch<T>(ctx, orders, member_order, [&](const auto& a, const auto& b) {
    lu_factor(ctx, a, swaps).require_ok();
    lu_solve(ctx, a, swaps, b);
  });
}

template <class T>
comparison batch_substitute(const context& ctx) {
  return solve_batch<T>(ctx, {member_order, 7, 33}, 0,
                        [&](const auto& a, const auto& b) { triangular_solve(ctx, a.lower(), b); });
}

template <class T>
comparison batch_copy(const context& ctx) {
  const shape_table shapes(ctx, {{member_order, 3}, {7, 7}, {1, 33}});
  const std::vector<T> values = random_values<T>(shapes.elements());
  const buffer<T> from(ctx, values);
  buffer<T> to(ctx, shapes.elements());
  copy(ctx, shapes.view(from), shapes.view(to));
  return compare(to.read(), values, 0);
}

/// With these, a CPU too splits one tridiagonal system among its cores.
void imagine_many_cores(device_profile& profile) {
  profile.compute_units = std::max(profile.compute_units, 64);
  profile.task_size = 64;
}

}  // namespace

template <class T>
std::vector<family_case> dense_cases() {
  const auto with = [](auto run, const auto&... arguments) {
    return [=](const context& ctx) { return run(ctx, arguments...); };
  };
  const auto lu = [&](extent rows, extent cols, auto factor) {
    return with(factor_lu<T, decltype(factor)>, rows, cols, factor);
  };
  constexpr extent very_tall = 20000;
  return {{{"copy"}, copy_to_rows<T>},
          {{"vector"}, with(add<T>, 1)},
          {{"geadd"}, with(add<T>, 3)},
          {{"gemm", "gemm_pack"}, with(multiply_by<T>, order, order)},
          {{"member_gemm"}, with(multiply_by<T>, member_order, member_order)},
          {{"gemv"}, with(multiply_by<T>, order, 1)},
          {{"member_steps"}, batch_copy<T>},
          {{"member_trsm"}, batch_substitute<T>},
          {{"trsm"}, with(substitute<T>, order)},
          {{"trsv"}, with(substitute<T>, 1)},
          {{"check_diagonal"}, find_a_zero<T>},
          {{"iamax"}, find_the_largest<T>},
          {{"laswp"}, swap_at_random<T>},
          {{"getrf"}, lu(order, order, lu_factor<T>)},
          {{"getrf_tall"}, lu(very_tall, 4, lu_factor<T>)},
          {{"tournament"}, lu(very_tall, 4, lu_factor_tournament<T>)},
          {{"potrf"}, factor_cholesky<T>},
          {{"sytrf"}, factor_ldl<T>},
          {{"lange"}, take_norm<T>},
          {{"geqrf"}, with(factor_qr<T>, false)},
          {{"geqp2"}, with(factor_qr<T>, true)},
          {{"pivot_product"}, take_determinant<T>},
          {{"lacn2"}, estimate_condition<T>},
          {{"convert"}, solve_mixed},
          {{"gtsv"}, solve_tridiagonal<T>},
          {{"gtsv_links"}, solve_tridiagonal<T>, imagine_many_cores},
          {{"small_batch"}, with(batch_lu<T>, std::vector<extent>(70, 7))},
          {{"member_factor"}, with(batch_lu<T>, std::vector<extent>{member_order, 7, 33})}};
}
template std::vector<family_case> dense_cases<float>();
template std::vector<family_case> dense_cases<double>();

}  // namespace clsolve::doctor
