#pragma once

#include <clsolve/detail/ranks.hpp>

#include "core/list.hpp"
#include "runtime/launch.hpp"

namespace clsolve::detail {

/// Of a column v, beside weights w and a right-hand side b. All are NaN if v has a NaN.
struct column_size {
  /// The 2-norm of v itself.
  double norm = 0;
  /// The largest |v| / w in the rows where b is not zero, and in the others.
  double loaded = 0;
  double unloaded = 0;
  /// The most by which a real part of v is negative.
  double negative = 0;

  double largest() const { return std::max(loaded, unloaded); }
};

/// Measures several matrices of one shape, and reads all the results at once. Columns are numbered
/// through the members of a batch. Each of the `ranks` has some of the rows.
class measurement {
 public:
  measurement(executor& exec, const matrix_ref& shape, extent most_matrices, rank_group ranks = {});

  /// Gives the number under which `read` has the result. Without W the weights are 1, and without B
  /// no b is zero. Only enqueues.
  extent add(const matrix_ref& v, const matrix_ref& w = {}, const matrix_ref& b = {});
  /// For each matrix, each column. Waits.
  list<list<column_size>> read() const;

 private:
  void pool(list<column_size>& sizes) const;

  executor& exec_;
  rank_group ranks_;
  extent columns_;
  grid groups_;
  scratch parts_;
  extent count_ = 0;
};

/// For one matrix.
list<column_size> measure_columns(executor& exec, const matrix_ref& v, const matrix_ref& w = {},
                                  const matrix_ref& b = {});

}  // namespace clsolve::detail
