#pragma once

#include "support/sparse.hpp"

#include <filesystem>
#include <map>

// Incomplete factorizations as a textbook has them, in higher precision than any device has.

namespace clsolve::test {

using sparse_table = std::vector<std::map<extent, number>>;

template <class T>
sparse_table to_sparse_table(const stored_rows<T>& rows) {
  sparse_table a(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i)
    for (const auto& [j, value] : rows[i]) a[i][j] += number(value);
  return a;
}

/// With stored zeros where ILU(`level`) has fill.
sparse_table with_host_fill(sparse_table a, int level);
/// U, with L below its diagonal.
sparse_table host_ilu(sparse_table a);
/// L, from the lower triangle.
sparse_table host_ic(sparse_table a);
/// Solves L U x = b.
std::vector<number> host_ilu_solve(const sparse_table& lu, std::vector<number> b);

/// The largest difference, relative to the largest entry of its row. It is infinite if the patterns
/// differ or there is a NaN.
double difference(const sparse_table& got, const sparse_table& expected);

/// The largest |A - L U| on the factors' pattern, relative to |L| |U| and the number of its terms.
/// Any incomplete factorization keeps it near epsilon, however ill-conditioned A is. With
/// `cholesky`, `factors` is L, and U its adjoint.
double factorization_error(const sparse_table& a, const sparse_table& factors, bool cholesky);

/// The files of $CLSOLVE_TEST_DATA/matrices. If there are none, this logs why.
std::vector<std::filesystem::path> collection();

}  // namespace clsolve::test
