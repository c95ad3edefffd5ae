#pragma once

#include <clsolve/host_matrix.hpp>

#include <cmath>

// Finding a matrix's null vectors, and checking the caller's.

namespace clsolve::detail {

/// A row sums to zero if its sum is within this many epsilons of its terms.
constexpr double null_row_sum = 32;

/// The same for all the rows of a part together. A tiny mass adds up over them, while rounding does
/// not.
inline double rounding_of_all_rows(double epsilon, double rows) {
  return epsilon / 2 + 8 * epsilon / std::sqrt(rows);
}

struct null_vectors {
  /// They are its rows.
  host_matrix<double> orthonormal;
  /// Whether A^H annihilates them too.
  bool two_sided = false;
  /// Whether each is a constant on a part of its own.
  bool of_parts = false;
};

/// A constant on each connected part whose rows all sum to zero, to within rounding. Where the
/// signs of the diagonal show a saddle point, the same for its multipliers alone, such as a
/// pressure.
null_vectors floating_parts(const any_host_matrix& a, bool hermitian, bool may_be_saddle_point);

/// Throws unless the columns of `given` are few, independent, and annihilated by `a`.
null_vectors check_null_vectors(const any_host_matrix& a, const host_matrix<double>& given,
                                index_base base);

}  // namespace clsolve::detail
