#pragma once

#include <clsolve/sparse_batch.hpp>

#include "batch/batch_plan.hpp"
#include "runtime/launch.hpp"

namespace clsolve::detail {

/// Members on the device, as `sparse_batch::solve` takes them. They have been checked.
struct member_columns {
  matrix_ref values;
  matrix_ref b;
  matrix_ref x;

  extent count() const { return values.cols; }
  /// Of each member's B and X.
  extent columns() const { return x.cols / values.cols; }
  bool shares_b() const { return b.cols != x.cols; }
  member_columns range(extent first, extent members) const {
    const extent k = columns();
    return {col_range(values, first, members),
            shares_b() ? b : col_range(b, first * k, members * k),
            col_range(x, first * k, members * k)};
  }
};

struct member_result {
  member_verdict verdict;
  member_effort effort;
  /// Of one that is solved with the others.
  double relative_residual = 0;
  double backward_error = 0;
  /// Whether one solve by its factors passed the probe, which puts it far from any singular matrix.
  bool is_well_conditioned = false;
};

struct shared_settings {
  member_method method = member_method::factors;
  factor_mirror mirror = factor_mirror::none;
  /// Whether a triangle stands for a Hermitian matrix, and not for a symmetric one.
  bool is_hermitian = true;
  bool must_be_definite = false;
  double tolerance = 0;
  /// Factors take none.
  extent max_iterations = 1;
};

/// Solves members by the steps of one plan, in one launch and with one wait.
class shared_solver {
 public:
  /// The lists may take so many `bytes`, and so may the groups' own memory. Gives nothing if there
  /// are no pivots, or if that is too little for one member.
  static std::optional<shared_solver> planned(executor& exec, const whole_matrix& a,
                                              std::optional<shared_pivots> pivots,
                                              const shared_settings& settings, extent bytes);

  /// Appends each member's result. One that is marked `alone` has still to be solved, since the
  /// shared pivots have failed it.
  void solve(executor& exec, const member_columns& all, list<member_result>& results) const;

 private:
  shared_solver(executor& exec, batch_plan plan, const shared_settings& settings, element_type type,
                extent bytes);
  member_result judged(const std::array<double, member_figure::count>& figures) const;
  double work_of_a_member(extent columns) const;
  extent barriers_of_a_member(extent columns) const;

  device_array lists_;
  device_array units_;
  /// Its lists are on the device.
  batch_plan plan_;
  shared_settings settings_;
  element_type type_;
  extent bytes_;
};

}  // namespace clsolve::detail
