#include "lapack/gels.hpp"

#include "blas/copy.hpp"
#include "blas/laswp.hpp"
#include "blas/reductions.hpp"
#include "blas/trsm.hpp"
#include "blas/vector.hpp"
#include "codegen/factor_families.hpp"
#include "core/list.hpp"
#include "lapack/gecon.hpp"
#include "lapack/geqrf.hpp"
#include "runtime/transfer.hpp"

namespace clsolve::detail {
namespace {

constexpr triangle upper_part{.upper = true};

matrix_ref adjoint_of(const matrix_ref& a) { return a.transposed().conjugate(); }

/// Of a square matrix, in place.
struct pivoted_qr {
  pivoted_qr(executor& exec, const matrix_ref& square, double tolerance)
      : a(square), tau(exec, a.type, a.cols), swaps(exec, element_type::int32, a.cols) {
    geqp3(exec, a, tau.ref(), swaps.ref(), nullptr);
    rank = qr_rank(exec, a, tolerance);
  }

  matrix_ref a;
  scratch tau;
  scratch swaps;
  extent rank;
};

/// How a tall, thin problem is cut: each of `stacks` takes `height` more rows in each round.
struct row_blocks {
  extent stacks = 0;
  extent rounds = 0;
  extent height = 0;
};

row_blocks row_blocks_for(const kernel_target& target, extent rows, extent width) {
  if (width > widest_reflector_panel) return {};
  // A block stays in a core's cache, or gives each of a group's work-items a few rows.
  const extent wanted = std::min<extent>(target.tuned(geqrf_rows), target.cpu() ? 512 : 1024);
  const extent least = 4 * width;
  const extent most = std::max(wanted - width, least);
  if (rows < 16 * most) return {};
  // With eight rounds or more, the stacks are a small part of A.
  const extent stacks =
      std::min((target.cpu() ? 8 : 2) * extent{target.profile.compute_units}, rows / (8 * least));
  const extent height = std::min(rows / (8 * stacks), most);
  const extent rounds = ceil_div(rows, stacks * height);
  return {stacks, rounds, rows / (stacks * rounds)};
}

class least_squares_solver {
 public:
  least_squares_solver(executor& exec, const matrix_ref& x, double tolerance)
      : exec_(exec), x_(x), tolerance_(tolerance) {}

  least_squares_summary solve(const matrix_ref& a, const matrix_ref& b) {
    const row_blocks blocks = row_blocks_for(exec_.target(a.type), a.rows, a.cols + b.cols);
    if (a.empty()) {
      if (!x_.empty()) set_zero(exec_, x_);
      if (is_finite_in(b, "column {} of B")) measure_residuals(b);
    } else if (blocks.stacks > 0) {
      solve_by_row_blocks(a, b, blocks);
    } else {
      // The columns that are factored lie side by side.
      const passing_matrix own_a(exec_, a, a.rows < a.cols);
      const passing_matrix own_b(exec_, b);
      a.rows >= a.cols ? solve_tall(own_a.ref, own_b.ref) : solve_wide(own_a.ref, own_b.ref);
    }
    if (summary_.fault != nullptr || !is_finite_in(x_, "column {} of X")) {
      const double nan = std::numeric_limits<double>::quiet_NaN();
      summary_.residual_norms.assign(to_size(x_.cols), nan);
      summary_.forward_error = nan;
      if (!x_.empty()) axpby(exec_, nan, x_, 0, x_);
    } else if (summary_.rank > 0) {
      summary_.forward_error = likely_error();
    }
    return summary_;
  }

 private:
  /// TSQR. Each stack holds the R of [A B] in the rows that it has seen, above its next block. All
  /// those triangles together are a problem with the same solution and residual.
  void solve_by_row_blocks(const matrix_ref& a, const matrix_ref& b, const row_blocks& blocks) {
    const auto [count, rounds, height] = blocks;
    const extent width = a.cols + b.cols;
    const auto gather = [&](extent first, extent rows, const matrix_ref& to) {
      for (const auto& [from, col] : {std::pair(a, extent{0}), std::pair(b, a.cols)})
        lacpy(exec_, row_range(from, first, rows).batched(to.count, rows * from.row_stride),
              col_range(to, col, from.cols));
    };
    const scratch stacks(exec_, a.type, width + height, width, count);
    const scratch tau(exec_, a.type, width * count);
    const matrix_ref top = row_range(stacks.ref(), 0, width);
    // Reflectors are zero where their column is, so these zeros below each triangle stay.
    set_zero(exec_, top);
    for (extent round = 0; round < rounds; ++round) {
      gather(round * count * height, height, row_range(stacks.ref(), width, height));
      geqrf(exec_, stacks.ref(), row_range(tau.ref(), 0, width).batched(count, width), nullptr);
    }

    const extent seen = rounds * count * height;
    const scratch shorter(exec_, a.type, count * width + a.rows - seen, width);
    lacpy(exec_, top, row_range(shorter.ref(), 0, width).batched(count, width),
          band_of(upper_part));
    gather(seen, a.rows - seen, row_range(shorter.ref(), count * width, a.rows - seen));
    solve_tall(col_range(shorter.ref(), 0, a.cols), col_range(shorter.ref(), a.cols, b.cols));
  }

  void solve_tall(const matrix_ref& a, const matrix_ref& b) {
    const extent n = a.cols;
    const scratch tau(exec_, a.type, n);
    if (!factor(a, tau.ref(), "column {} of A") || !is_finite_in(b, "column {} of B")) return;
    unmqr(exec_, a, tau.ref(), b, true);
    const matrix_ref r = row_range(a, 0, n);
    if (summary_.rank == n) {
      lacpy(exec_, row_range(b, 0, n), x_);
      trsm(exec_, r, upper_part, x_);
    } else {
      lacpy(exec_, r, r, band_of(upper_part));
      solve_with_dependent_columns(r, row_range(b, 0, n));
    }
    measure_residuals(row_range(b, summary_.rank, b.rows - summary_.rank));
  }

  /// A = R^H Q^H, so X is Q times the solution for R^H, with zeros below.
  void solve_wide(const matrix_ref& a, const matrix_ref& b) {
    const extent m = a.rows;
    const scratch tau(exec_, a.type, m);
    if (!factor(adjoint_of(a), tau.ref(), "row {} of A") || !is_finite_in(b, "column {} of B"))
      return;
    if (summary_.rank == m) {
      solve_factored_wide(a, tau.ref(), b, x_);
    } else {
      const passing_matrix l(exec_, a.type, m, m);
      lacpy(exec_, col_range(a, 0, m), l.ref, band_of({.upper = false}));
      solve_truncated(pivoted_qr(exec_, l.ref, tolerance_), b, row_range(x_, 0, m));
      extend(a, tau.ref(), x_);
    }
    measure_residuals(row_range(b, summary_.rank, m - summary_.rank));
  }

  void solve_factored_wide(const matrix_ref& a, const matrix_ref& tau, const matrix_ref& b,
                           const matrix_ref& x) {
    lacpy(exec_, b, row_range(x, 0, a.rows));
    trsm(exec_, col_range(a, 0, a.rows), {.upper = false}, row_range(x, 0, a.rows));
    extend(a, tau, x);
  }

  void extend(const matrix_ref& a, const matrix_ref& tau, const matrix_ref& x) {
    if (x.cols > 0 && x.rows > a.rows) set_zero(exec_, row_range(x, a.rows, x.rows - a.rows));
    unmqr(exec_, adjoint_of(a), tau, x, false);
  }

  /// Where scaling the columns shows a greater rank, the small ones would be lost among the
  /// rounding errors of the large. Then it is the scaled problem that is solved.
  void solve_with_dependent_columns(const matrix_ref& r, const matrix_ref& b) {
    const auto [least, most] = std::ranges::minmax(norms_of(r));
    if (most <= 4 * least) return solve_truncated(pivoted_qr(exec_, r, tolerance_), b, x_);
    const passing_matrix copy(exec_, r.type, r.rows, r.cols);
    lacpy(exec_, r, copy.ref);
    const column_scales scales(exec_, r, true);
    scales.apply(copy.ref, {});
    const pivoted_qr scaled(exec_, copy.ref, tolerance_);
    const pivoted_qr plain(exec_, r, tolerance_);
    summary_.is_shortest = plain.rank >= scaled.rank;
    solve_truncated(summary_.is_shortest ? plain : scaled, b, x_);
    if (!summary_.is_shortest && x_.cols > 0) scales.apply(x_.transposed(), {});
  }

  /// R's rows up to the rank are a wide problem of full rank. B's rows beyond are left as the
  /// residual.
  void solve_truncated(const pivoted_qr& f, const matrix_ref& b, const matrix_ref& x) {
    unmqr(exec_, f.a, f.tau.ref(), b, true);
    summary_.rank = f.rank;
    if (f.rank > 0)
      condition_ =
          1 / triangle_reciprocal_condition(exec_, f.a.block(0, 0, f.rank, f.rank), upper_part);
    const matrix_ref kept = row_range(f.a, 0, f.rank);
    const matrix_ref tau = row_range(f.tau.ref(), 0, f.rank);
    lacpy(exec_, kept, kept, band_of(upper_part));
    geqrf(exec_, adjoint_of(kept), tau, nullptr);
    solve_factored_wide(kept, tau, row_range(b, 0, f.rank), x);
    laswp(exec_, x, f.swaps.ref(), 0, true);
  }

  /// Factors a tall matrix, if it is finite. Sets the rank to its columns or, if they seem
  /// dependent, to 0.
  bool factor(const matrix_ref& a, const matrix_ref& tau, const char* name) {
    const column_scales scales(exec_, a, true);
    summary_.reciprocal_condition = std::numeric_limits<double>::quiet_NaN();
    lengths_ = download_moduli(exec_, scales.norms());
    if (!are_finite(lengths_, name)) return false;
    geqrf(exec_, a, tau, nullptr);
    const matrix_ref r = row_range(a, 0, a.cols);
    scales.apply(r, band_of(upper_part));
    summary_.reciprocal_condition = triangle_reciprocal_condition(exec_, r, upper_part);
    condition_ = 1 / summary_.reciprocal_condition;
    scales.undo(r, band_of(upper_part));
    summary_.rank = summary_.reciprocal_condition > tolerance_ ? a.cols : 0;
    return true;
  }

  /// Wedin's first-order bound, as in LAPACK's Users' Guide. Where the condition is that of scaled
  /// columns, it holds for unknowns that are scaled too. An x that explains next to nothing of b is
  /// measured against the rounding of one that would.
  double likely_error() {
    const bool is_scaled = summary_.rank == x_.rows && lengths_.count() == x_.rows;
    const auto [shortest, longest] = std::ranges::minmax(lengths_);
    const passing_matrix packed(exec_, x_);
    const list<double> x = download_moduli(exec_, packed.array.ref());
    double worst = 0;
    for (extent j = 0; j < x_.cols; ++j) {
      const double unexplained = summary_.residual_norms[to_size(j)] / longest;
      double largest = epsilon_of(x_.type) * unexplained;
      double norm = 0;
      for (extent i = 0; i < x_.rows; ++i) {
        const double element = x[i + j * x_.rows];
        largest = std::max(largest, element);
        norm = std::hypot(norm, element * (is_scaled ? lengths_[i] / longest : 1));
      }
      if (largest > 0) worst = std::max(worst, (norm + condition_ * unexplained) / largest);
    }
    return epsilon_of(x_.type) * condition_ * worst * (is_scaled ? longest / shortest : 1);
  }

  std::vector<double> norms_of(const matrix_ref& columns) {
    const scratch norms(exec_, real_type(columns.type), columns.cols);
    column_norms(exec_, columns, norms.ref());
    return download_moduli(exec_, norms.ref());
  }

  void measure_residuals(const matrix_ref& rest) { summary_.residual_norms = norms_of(rest); }

  bool is_finite_in(const matrix_ref& a, const char* name) { return are_finite(norms_of(a), name); }

  /// Notes the first that is not.
  bool are_finite(const std::vector<double>& norms, const char* name) {
    const auto bad = std::ranges::find_if_not(norms, is_finite<double>);
    if (bad == norms.end()) return true;
    summary_.fault = name;
    summary_.place = bad - norms.begin();
    return false;
  }

  executor& exec_;
  matrix_ref x_;
  double tolerance_;
  least_squares_summary summary_;
  /// Of the columns of the tall matrix that was factored, and of the triangle that was solved with.
  list<double> lengths_;
  double condition_ = 1;
};

}  // namespace

least_squares_summary gels(executor& exec, const matrix_ref& a, const matrix_ref& b,
                           const matrix_ref& x, double tolerance) {
  return least_squares_solver(exec, x, tolerance).solve(a, b);
}

}  // namespace clsolve::detail
