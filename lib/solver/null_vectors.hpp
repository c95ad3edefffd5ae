#pragma once

#include <clsolve/host_matrix.hpp>

// Finding a matrix's null vectors, and checking the caller's.

namespace clsolve::detail {

struct null_vectors {
  /// They are its rows.
  host_matrix<double> orthonormal;
  /// Whether A^H annihilates them too.
  bool two_sided = false;
};

/// A constant on each connected part whose rows all sum to zero, to within rounding.
null_vectors floating_parts(const any_host_matrix& a, bool hermitian);

/// Throws unless the columns of `given` are few, independent, and annihilated by `a`.
null_vectors check_null_vectors(const any_host_matrix& a, const host_matrix<double>& given,
                                index_base base);

}  // namespace clsolve::detail
