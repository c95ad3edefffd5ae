#pragma once

#include <clsolve/csr_matrix.hpp>
#include <clsolve/sparse_least_squares.hpp>

#include "accuracy/system.hpp"
#include "core/list.hpp"
#include "lapack/gels.hpp"

// Bjorck's augmented system for a sparse A. Its matrix is K = [aI T; T^H 0], where T is A or its
// adjoint, whichever has more rows with entries than columns with entries.

namespace clsolve::detail {

/// What the system needs to know of a sparse A, which must outlive it.
struct tall_form {
  explicit tall_form(const any_host_matrix& matrix);

  extent rows() const { return row_lengths.count(); }
  extent cols() const { return lengths.count(); }
  extent size() const { return rows() + cols(); }

  const any_host_matrix& a;
  /// Whether T is A.
  bool is_tall = true;
  /// T is A, or its adjoint, over this power of two.
  double unit = 1;
  /// Of T's rows and columns. Those of a row or column that is not finite are not finite either.
  list<double> row_lengths;
  list<double> lengths;
  /// Of the columns, once each row has length 1.
  list<double> even_lengths;
  /// The columns of T that are not zero.
  extent used = 0;
  /// The rank tolerance by default.
  double tolerance = 0;
};

/// K with its factors, and the null vectors that those show. A column of zeros in T has -1 on K's
/// diagonal, and needs no null vector.
class augmented_system {
 public:
  /// With `favours_t`, a is small and the pivots come from T. That does not square the condition
  /// number, but may take far more fill. Waits.
  augmented_system(executor& exec, const tall_form& t, bool favours_t,
                   const sparse_least_squares_options& options, extent memory_limit);

  /// X gets the shortest solutions for T's units, whatever the outcome. The residuals are not
  /// measured. Waits.
  least_squares_summary solve(const matrix_ref& b, const matrix_ref& x);
  extent bytes() const { return factors_->bytes(); }

 private:
  matrix_ref upper(const matrix_ref& v) const { return row_range(v, 0, t_.rows()); }
  matrix_ref lower(const matrix_ref& v) const { return row_range(v, t_.rows(), t_.cols()); }
  /// Scales for all of K's rows, which are zero in the upper part.
  device_array in_lower_part(const list<double>& scales) const;

  void find_null_space(const list<double>& scales, extent most_entries);
  void refine_null_vectors(const matrix_ref& z, const matrix_ref& work);
  double largest_image(const matrix_ref& z, const matrix_ref& work, bool even_rows) const;

  double largest_eigenvalue(const operator_ref& op, const list<double>& scales) const;
  double least_singular_value(const list<double>& scales) const;
  bool is_rank_shown(double reciprocal_condition) const;
  bool are_multipliers_fixed(const matrix_ref& shape) const;
  double error_from_null_space(const matrix_ref& x, const list<double>& unreached,
                               double reciprocal_condition) const;

  executor& exec_;
  const tall_form& t_;
  element_type type_;
  double diagonal_;
  std::optional<double> rank_tolerance_;
  direct_options factoring_;
  owned_csr matrix_;
  operator_ref factors_;
  linear_system system_;
  /// These two are for T with columns of length 1. The second is over the first, and is the least
  /// that the vectors of null pivots have shown.
  double largest_singular_value_ = 1;
  double least_seen_ = 1;
  extent null_pivots_ = 0;
  /// An orthonormal basis, if T does take those vectors to zero, and the error of its columns.
  std::optional<passing_matrix> null_basis_;
  double null_error_ = 0;
};

}  // namespace clsolve::detail
