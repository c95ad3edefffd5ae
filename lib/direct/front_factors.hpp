#pragma once

#include "direct/front_plan.hpp"
#include "lapack/pivot_record.hpp"
#include "runtime/launch.hpp"

namespace clsolve::detail {

/// What becomes of pivots. The sizes are beside entries of about 1.
struct pivot_rule {
  /// A pivot up to this size is replaced by `boost`, or is a fault if that is zero.
  double tolerance = 0;
  double boost = 0;
  /// The diagonal is multiplied by one plus this.
  double shift = 0;
};

struct pivot_tallies {
  pivot_finding first_fault;
  extent negative = 0;
  extent boosted = 0;
};

/// An unknown's pivot in the scaled matrix.
struct found_pivot {
  double size;
  bool is_negative;
  std::int32_t row;
};

/// Multifrontal factors on the device. They hold all the memory that factoring takes.
class front_factors {
 public:
  /// They have no values yet. `plan`'s lists are freed as they are uploaded.
  front_factors(executor& exec, front_plan plan, pivot_rule rule);
  /// Starts again with another plan. The old factors go first.
  void take_plan(front_plan plan, pivot_rule rule);

  const front_outline& outline() const { return outline_; }
  const pivot_rule& rule() const { return rule_; }
  extent bytes() const;

  /// `values` are those of the analysed matrix, in its order. It only enqueues, unless `options`
  /// has a callback for its progress.
  void factor(const matrix_ref& values, const direct_options& options = {});
  /// Solves A X = B or A^T X = B. X may be B. Only enqueues.
  void solve(const matrix_ref& b, const matrix_ref& x, bool transposed) const;
  /// Waits once after each factorization.
  const pivot_tallies& tallies();

  /// Where each row or column is in the factors' order, and the scales in that order: an array and
  /// the first element of it.
  struct line_map {
    const device_array& places;
    const device_array& scales;
    extent first_scale;
  };
  line_map map_of(bool columns) const;
  /// Those scales in the matrix's own order. Waits.
  list<double> read_scales(bool columns) const;
  /// These wait too. The pivots are by unknown.
  list<found_pivot> read_pivots() const;
  index_list read_order() const;

 private:
  void scale_entries(const matrix_ref& values) const;
  void run(const front_launch& step) const;
  void solve_block(const matrix_ref& b, const matrix_ref& x, bool transposed, extent width) const;
  void require_factored() const;
  program_key key_of(const family& kernels) const;
  argument heap() const { return argument::buffers(heap_); }

  std::shared_ptr<executor> exec_;
  front_outline outline_;
  pivot_rule rule_;
  front_lists<device_array> lists_;
  device_array fronts_;
  device_array factor_tasks_;
  device_array solve_tasks_;
  /// The analysis's scales, those of the current values, and the workspace that leads to them.
  device_array base_scales_;
  device_array scales_;
  device_array largest_;
  device_array entries_;
  device_array pivots_;
  device_array tally_words_;
  std::array<device_array, 8> heap_;
  bool is_factored_ = false;
  std::optional<pivot_tallies> tallies_;
};

}  // namespace clsolve::detail
