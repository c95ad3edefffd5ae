#pragma once

#include "support/sparse.hpp"

// Matrices and contexts that take sparse factorizations down each of their paths.

namespace clsolve::test {

/// Two unknowns at each node of a grid, and a few links across it. Each node's own block outweighs
/// the rest, so the matrix is well conditioned. Unless it is definite, every other block has a zero
/// diagonal, and the rest have a negative second entry: half the eigenvalues are negative.
template <class T>
table coupled_grid(random_source& random, extent side, const direct_options& o) {
  const extent nodes = side * side;
  table a(2 * nodes, 2 * nodes);
  const auto set = [&](extent i, extent j, number value) {
    a(i, j) = value;
    a(j, i) = o.mirror == mirroring::hermitian ? std::conj(value) : value;
    if (o.kind == factorization::lu) a(j, i) = number(random.scalar<T>(0.5, 1)) * std::abs(value);
    a(j, i) = number(narrow<T>(a(j, i)));
  };
  for (extent p = 0; p < nodes; ++p) {
    for (const extent q : {p - 1, p - side, p % 7 == 0 ? random.below(nodes) : -1})
      for (extent k = 0; k < 4 && q >= 0 && q != p; ++k)
        set(2 * p + k % 2, 2 * q + k / 2, number(random.scalar<T>()));
    const bool hollow = o.kind != factorization::cholesky && p % 2 == 1;
    set(2 * p + 1, 2 * p, number(random.scalar<T>(0.5, 1)) * (hollow ? 64.0L : 1.0L));
    if (hollow) continue;
    a(2 * p, 2 * p) = 32;
    a(2 * p + 1, 2 * p + 1) = o.kind == factorization::cholesky ? 32 : -32;
  }
  return a;
}

inline std::vector<direct_options> each_kind() {
  return {{.kind = factorization::cholesky},
          {.kind = factorization::ldl},
          {.kind = factorization::ldl, .mirror = mirroring::symmetric},
          {.kind = factorization::lu}};
}

/// A context with the same programs, on which a small matrix has fronts above its subtrees, and
/// factors in several buffers of this size.
inline context with_shared_fronts(device_profile profile, extent buffer_kib = 1 << 30) {
  profile.compute_units = 3;
  set_tuning(profile, "fronts.launch_cost", 1);
  set_tuning(profile, "fronts.buffer_kib", buffer_kib);
  return with_profile(profile);
}

/// Each unknown has one large entry, far from the diagonal, and small ones for its neighbours on a
/// grid. So the matrix is well conditioned, and has as many eigenvalues of each sign. A third of
/// the pairs have their large entries on the diagonal instead.
template <class T>
table hollow_grid(random_source& random, extent side, const direct_options& o, extent turn = 0) {
  const extent n = 2 * side * side;
  table a(n, n);
  const auto set = [&](extent i, extent j, long double size) {
    a(i, j) = number(narrow<T>(number(random.scalar<T>(0.5, 1)) * size));
    a(j, i) = o.mirror == mirroring::hermitian ? std::conj(a(i, j)) : a(i, j);
    if (o.kind == factorization::lu) a(j, i) = number(narrow<T>(a(j, i) * -0.75L));
  };
  for (extent p = 0; p < n; ++p) {
    a(p, p) = 0x1p-20L;
    for (const extent q : {p - 1, p - side})
      if (q >= 0) set(p, q, 1.0L / 4096);
  }
  for (extent p = 0; p < n / 2; ++p) {
    const bool is_diagonal = (p + turn) % 3 == 0;
    set(p + n / 2, p, is_diagonal ? 1.0L / 4096 : 1);
    if (is_diagonal) a(p, p) = -(a(p + n / 2, p + n / 2) = 1);
  }
  return a;
}

}  // namespace clsolve::test
