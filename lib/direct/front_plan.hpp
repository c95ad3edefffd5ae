#pragma once

#include "direct/front_lists.hpp"
#include "runtime/executor.hpp"

namespace clsolve::detail {

/// What a factorization and its solves keep on the host.
struct front_outline {
  factorization kind;
  bool hermitian;
  /// Of the matrix, and of the factors.
  element_type type;
  element_type stored;
  extent size;
  /// The matrix's stored entries.
  extent values;
  direct_figures figures;
  front_memory memory;
  /// The rows of a solve's unknowns, and of the largest front.
  extent height = 0;
  extent largest_front = 0;
  /// As in `front_tree`.
  extent kept = 0;
  fill_basis basis = {};
  std::vector<front_launch> factoring = {};
  std::vector<front_launch> forward = {};
  std::vector<front_launch> backward = {};

  int sides() const { return kind == factorization::lu ? 2 : 1; }
  /// The `stored` scalars that front.cl's `pivot` takes.
  extent pivot_scalars() const { return 3 + ceil_div(8, size_of(stored)); }
};

/// The whole analysis.
struct front_plan {
  front_outline outline;
  list<front_record> fronts;
  front_lists<index_list> lists = {};
  index_list factor_tasks = {};
  index_list solve_tasks = {};
  /// Of the rows and then, with two sides, of the columns, in the factors' order.
  list<double> scales = {};
};

/// Throws `error_code::out_of_memory`, with the figures, if the factors and `other_bytes` would not
/// fit. It takes no device memory.
front_plan plan_fronts(const executor& exec, const any_host_matrix& a,
                       const ordered_fronts& ordered, const direct_options& options,
                       extent other_bytes);

}  // namespace clsolve::detail
