#pragma once

#include "blas/vector.hpp"
#include "direct/front_border.hpp"
#include "direct/pivot_search.hpp"
#include "direct/selected_inverse.hpp"
#include "lapack/pivot_record.hpp"
#include "runtime/launch.hpp"

namespace clsolve::detail {

/// What becomes of pivots. The sizes are beside entries of about 1.
struct pivot_rule {
  /// A pivot up to this size is replaced by `boost`, or is a fault if that is zero.
  double tolerance = 0;
  double boost = 0;
  /// No entry of L may exceed its inverse. With 0 there is no such test.
  double threshold = default_pivot_threshold;
  /// The diagonal is multiplied by one plus this.
  double shift = 0;
  /// Whether other factors will take over after a fault, so that the work may stop at any. Entries
  /// far below rounding may then be dropped too.
  bool gives_up = false;
};

/// Throws unless those of `direct_options` are in range.
void check_pivot_options(std::optional<double> tolerance, std::optional<double> threshold);
/// For factors that are stored in this type.
pivot_rule pivot_rule_for(const direct_options& options, element_type stored);

struct pivot_tallies {
  pivot_finding first_fault;
  extent negative = 0;
  extent boosted = 0;
  /// Those that may be zero but for rounding.
  extent small = 0;
  /// The largest pivot, if it is over about 1,000.
  double growth = 0;
};

enum class solve_part {
  whole,
  /// The triangle that a solve starts with, or ends with. On the side of D, such a part has the
  /// factors' own order and scales.
  forward,
  backward,
  /// Those of `direct_factor`.
  lower,
  diagonal,
  upper,
  /// F and F^H, where A = F F^H in the caller's order and units.
  cholesky,
  cholesky_adjoint
};

/// Multifrontal factors on the device. They hold all the memory that factoring takes.
class front_factors {
 public:
  /// They have no values yet. `plan`'s lists are freed as they are uploaded. A plan with kept
  /// unknowns needs a `border`.
  front_factors(executor& exec, front_plan plan, pivot_rule rule,
                std::shared_ptr<front_border> border = nullptr);
  /// Starts again with another plan. The old factors go first.
  void take_plan(front_plan plan);
  /// False after a search, or after memory ran out for a new plan.
  bool has_memory() const { return outline_.size == 0 || !heap_[0].ref().empty(); }

  const front_outline& outline() const { return outline_; }
  const pivot_rule& rule() const { return rule_; }
  const front_border* border() const { return border_.get(); }
  bool tests_pivots() const {
    return outline_.kind != factorization::cholesky && rule_.threshold > 0;
  }
  extent bytes() const;

  /// `values` are those of the analysed matrix, in its order. It only enqueues, unless `options`
  /// has a callback for its progress.
  void factor(const matrix_ref& values, const direct_options& options = {});
  /// Solves A X = B or A^T X = B. X may be B. Only enqueues.
  void solve(const matrix_ref& b, const matrix_ref& x, bool transposed,
             solve_part part = solve_part::whole) const;
  /// Waits once after each factorization.
  const pivot_tallies& tallies();

  /// Whether entries grew until their rounding errors rival the matrix's own entries.
  bool has_grown() { return tallies().growth * epsilon_of(outline_.stored) > 0.01; }
  /// Whether they grew until a pivot that is only rounding could be too large to be taken for zero.
  bool may_hide_null_pivots();

  /// Finds pivots that pass the threshold test, for the last `values`. The factors give up their
  /// memory to it, and then need a new plan. Only a brief search may give up.
  std::optional<found_pivots> search(const matrix_ref& values, extent bytes, search_effort effort,
                                     const direct_options& options);
  /// Excuses entries that only rounding has taken past the threshold, since a search passed them.
  void accept_growth();

  /// The places of the pivots that are zero to rounding. These wait if any pivot is small.
  const index_list& null_pivots();
  extent negative_eigenvalues();
  /// Z gets a null vector of A, or of its transpose, for each of those pivots.
  void null_vectors(const matrix_ref& z, bool transposed);
  /// Of regular factors. These wait.
  signed_logarithm determinant() const;
  /// As `find_inverse_entries`.
  bool find_inverse(const list<wanted_entry>& wanted, const matrix_ref& result,
                    extent bytes) const {
    return find_inverse_entries(*exec_, {outline_, heap_, fronts_, lists_, pivots_, scales_, bytes},
                                wanted, result);
  }
  /// What each unknown is divided by, in the caller's order. Waits.
  list<double> column_scales() const;

 private:
  /// Where each row or column is in the factors' order, and the scales in that order: an array and
  /// the first element of it.
  struct line_map {
    const device_array& places;
    const device_array& scales;
    extent first_scale;
    bool divides = false;
  };
  line_map map_of(bool columns) const;

  struct nullity {
    index_list pivots;
    /// Those of them that were counted as negative.
    extent negative = 0;
  };
  const nullity& find_nullity();
  /// No larger pivot is taken for zero, so most factors need no closer look.
  double largest_null_pivot() const { return is_double(outline_.stored) ? 1e-6 : 0.03; }
  void probe_null_candidates(const work_vector& noise, bool transposed) const;
  void scale_entries(const matrix_ref& values) const;
  void run(const front_launch& step) const;
  void take_complement() const;
  void solve_block(const matrix_ref& b, const matrix_ref& x, bool transposed, solve_part part,
                   extent width) const;
  void require_factored() const;
  program_key key_of(const family& kernels) const;
  argument heap() const { return argument::buffers(heap_); }

  std::shared_ptr<executor> exec_;
  front_outline outline_;
  pivot_rule rule_;
  std::shared_ptr<front_border> border_;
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
  std::optional<nullity> nullity_;
};

/// The programs that factor a matrix of `type` into `stored` factors, and solve with those.
std::vector<program_key> programs_of_fronts(element_type type, element_type stored);

}  // namespace clsolve::detail
