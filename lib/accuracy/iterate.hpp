#pragma once

#include "accuracy/measurement.hpp"
#include "accuracy/system.hpp"
#include "codegen/accuracy_families.hpp"

namespace clsolve::detail {

/// What is known of one column of an iterate without applying M. Norms are 2-norms.
struct iterate_figures {
  double b = 0;
  /// Of the wanted unknowns.
  column_size x;
  /// The residual of x rounded, which is what the caller gets, and its largest share of a row.
  double residual = 0;
  double row_error = 0;
  /// The norm of the rows' sizes.
  double terms = 0;
  /// For an iteration: the norm of `correctable_residual`.
  double correctable = 0;
};

/// Of z = M r, for one column.
struct correction_figures {
  /// Its largest element over x's.
  double overall = 0;
  /// The most that its terms come to in a row, over that row's size, where b is not zero and where
  /// it is. Unlike `overall`, these see the error of unknowns that are tiny only by their units.
  double in_loaded_rows = 0;
  double in_unloaded_rows = 0;
};

/// What a row's terms are measured against.
enum class row_scale {
  own,
  /// The size that it would have if each unknown were the largest of its part. The faint tail of a
  /// solution then need not be right on its own scale.
  of_parts,
  /// That, but only where b is zero.
  of_parts_if_unloaded
};

/// An approximate solution of A X = B, with its residual. It is kept in doubled precision, as in
/// LAPACK's gesvxx, so the rounding of x sets no floor under the residual.
class iterate {
 public:
  /// It starts as zero.
  iterate(const linear_system& system, const paired_columns& b);
  /// For a b of zero, with one column in each of so many members.
  iterate(const linear_system& system, element_type type, extent rows, extent members);

  const linear_system& system() const { return system_; }
  /// Of all members together.
  extent columns() const { return high_.ref().cols * high_.ref().count; }
  /// That of the numbers which the caller gets.
  double epsilon() const;
  bool is_zero() const { return is_zero_; }
  const iterate_figures& figures(extent column = 0) const { return figures_[column]; }

  // These four wait, and update the figures.
  void set_to_zero();
  void set_to(const paired_columns& x);
  /// Adds `scale`, a power of two, times D, which is one contiguous column or is laid out as
  /// `correction` is. If there are `chosen` columns, only to those.
  void add(const matrix_ref& d, double scale = 1, const index_list& chosen = {});
  void add_correction(const index_list& chosen);
  void copy_to(const paired_columns& x) const;

  /// The residual of the unrounded x, less what no correction could remove.
  const matrix_ref& correctable_residual();
  /// M times that.
  const matrix_ref& correction();
  /// `gain` is about what M r is to be multiplied by, which keeps its products in range. Waits.
  list<correction_figures> measure_correction(row_scale scale, double gain = 1);
  /// For complete factors: about how far a rounding of A's and b's entries would move each column,
  /// over its size. Waits.
  list<double> sensitivities();

  /// The backward error of Oettli and Prager. Rows whose terms are all tiny may keep that above
  /// rounding, and it is then Arioli, Demmel and Duff's second kind. It may wait.
  list<double> backward_errors();

 private:
  scratch new_columns() const;
  matrix_ref wanted_part(const matrix_ref& x) const;
  /// The rounding of the residual, beside its rows' sizes, unless it is negligible.
  double noise() const;
  void take_as_new();
  void measure();
  /// The sizes of the rows if each unknown were the largest of its part, or else of all.
  void find_raised_sizes(bool by_parts, const matrix_ref& sizes) const;

  const linear_system& system_;
  executor& exec_ = system_.exec;
  paired_columns b_;
  scratch high_ = new_columns();
  scratch r_ = new_columns();
  scratch sizes_ = new_columns();
  std::optional<scratch> low_;
  std::optional<scratch> correction_;
  bool is_zero_ = true;
  bool r_is_correctable_ = false;
  list<iterate_figures> figures_;
};

}  // namespace clsolve::detail
