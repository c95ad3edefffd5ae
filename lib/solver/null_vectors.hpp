#pragma once

#include <clsolve/host_matrix.hpp>

// Finding a matrix's null vectors, and checking the caller's. Both give them as orthonormal rows.

namespace clsolve::detail {

/// A constant on each connected part whose rows and columns all sum to zero, to within rounding.
host_matrix<double> floating_parts(const any_host_matrix& a, bool hermitian);

struct checked_null_vectors {
  host_matrix<double> orthonormal;
  /// Whether A^H annihilates them too.
  bool two_sided = false;
};

/// Throws unless the columns of `given` are few, independent, and annihilated by `a`.
checked_null_vectors check_null_vectors(const any_host_matrix& a, const host_matrix<double>& given,
                                        index_base base);

}  // namespace clsolve::detail
