#include "conformance/large_product.hpp"

#include "support/operand.hpp"

#ifdef CLSOLVE_WITH_CLBLAST
#include "support/clblast_parameters.hpp"
#endif

#include <fmt/format.h>

namespace clsolve::conformance {

using namespace test;

#ifdef CLSOLVE_WITH_CLBLAST

namespace {

/// The side of the largest cube of multiply-adds that the library gives CLBlast in one call.
template <class T>
extent largest_piece(const device_profile& profile) {
  extent side = 2048;
  while (side * side * side * (is_complex<T> ? 4 : 1) > profile.launch_work) side /= 2;
  return side;
}

/// Sums of thousands of products of these are exact in every type, in any order.
template <class T>
T small_integer(random_source& random) {
  const auto part = [&] { return static_cast<real_of<T>>(random.below(7) - 3); };
  if constexpr (is_complex<T>) return {part(), part()};
  return part();
}

/// Solves [I 0; A I] X = B, where A is `m` by `k` and B has `n` columns, so that all the work is
/// X2 = B2 - A B1. Multiplying that out would take the host minutes, so both sides are compared
/// after each is multiplied by one vector, which shows any single wrong entry.
template <class T>
void check_block_solve(const context& ctx, random_source& random, extent m, extent n, extent k) {
  const extent order = k + m;
  // The two rows at the end of each column of B are padding.
  const extent leading = order + 2;
  std::vector<T> l(order * order);
  for (extent j = 0; j < k; ++j)
    for (extent i = k; i < order; ++i) l[i + j * order] = small_integer<T>(random);
  std::vector<T> b(leading * n, canary<T>());
  for (extent j = 0; j < n; ++j)
    for (extent i = 0; i < order; ++i) b[i + j * leading] = small_integer<T>(random);

  const buffer<T> on_l(ctx, l);
  const buffer<T> on_b(ctx, b);
  triangular_solve(ctx, matrix_view<T>::strided(on_l.handle(), order, order, 1, order).unit_lower(),
                   matrix_view<T>::strided(on_b.handle(), order, n, 1, leading));
  std::vector<T> x = on_b.read();

  // With B1 unchanged, (X2 - B2) v + A (B1 v) must be zero.
  using wide = std::complex<double>;
  std::vector<wide> sums(order);
  for (extent j = 0; j < n; ++j) {
    const auto weight = static_cast<double>(1 + random.below(1024));
    for (extent i = 0; i < order; ++i) {
      const extent at = i + j * leading;
      sums[i] += weight * (i < k ? wide(b[at]) : wide(std::exchange(x[at], b[at])) - wide(b[at]));
    }
  }
  for (extent j = 0; j < k; ++j)
    for (extent i = k; i < order; ++i) sums[i] += wide(l[i + j * order]) * sums[j];
  const extent right_rows = std::count(sums.begin() + k, sums.end(), wide());
  BOOST_TEST(right_rows == m);
  BOOST_TEST(same_bits(x, b), "memory outside the product was changed");
}

}  // namespace

template <class T>
void check_large_product(const context& ctx, random_source& random) {
  // CLBlast takes its large kernel from the cube of this many multiply-adds.
  const auto threshold =
      static_cast<extent>(parameters_of<T>("GemmRoutine").at("XGEMM_MIN_INDIRECT_SIZE"));
  const extent piece = largest_piece<T>(ctx.profile());
  if (threshold > piece)
    return skip(fmt::format("CLBlast's large kernel starts at {}, and products are cut to {}",
                            threshold, piece));

  // With these blocks the solve first splits its triangle after row k. No tile divides m or n.
  device_profile profile = ctx.profile();
  profile.diagonal_block = 16;
  const extent k = (std::max<extent>(threshold, 256) / 16 + 1) * 16;
  const extent m = k - 1;
  const extent n = k + 37;
  std::string replaced;
  const context forced =
      context::wrap(ctx.queue(), {.profile = profile,
                                  .backend = update_backend::clblast,
                                  .log = [&](const std::string& line) { replaced = line; }});
  check_block_solve<T>(forced, random, m, n, k);
  // Where the parameters are unsound, what has been checked is that the library avoids them.
  if (!replaced.empty()) return;
  const extent side = std::min(m, piece);
  BOOST_TEST(forced.workspace_bytes() >= 3 * side * side * extent{sizeof(T)},
             "CLBlast made no copies of the operands, so its large kernel was not reached");
}

#else

template <class T>
void check_large_product(const context& /*ctx*/, random_source& /*random*/) {
  skip("this build of clsolve has no CLBlast");
}

#endif

template void check_large_product<float>(const context&, random_source&);
template void check_large_product<double>(const context&, random_source&);
template void check_large_product<std::complex<float>>(const context&, random_source&);
template void check_large_product<std::complex<double>>(const context&, random_source&);

}  // namespace clsolve::conformance
