#include "direct/least_squares.hpp"

#include "accuracy/certify.hpp"
#include "blas/laswp.hpp"
#include "blas/reductions.hpp"
#include "blas/trsm.hpp"
#include "core/entries.hpp"
#include "core/fail.hpp"
#include "lapack/gels.hpp"
#include "lapack/geqrf.hpp"
#include "operator/matrices.hpp"
#include "runtime/transfer.hpp"
#include "runtime/validation.hpp"

// Where the condition number leaves QR's x in doubt, that is refined through Bjorck's augmented
// system. Its matrix is [I T; T^H 0], where T is A or its adjoint, whichever is tall.

namespace clsolve::detail {
namespace {

/// The parts of a column that go with T's rows, and with its columns. A view with no memory stays
/// so.
matrix_ref upper_part_of(const matrix_ref& v, const matrix_ref& t) {
  return v.memory != nullptr ? row_range(v, 0, t.rows) : v;
}
matrix_ref lower_part_of(const matrix_ref& v, const matrix_ref& t) {
  return v.memory != nullptr ? row_range(v, t.rows, t.cols) : v;
}

/// Knuth's two-sum, for whole matrices: high + low is B - S. A B with no memory is zero.
void subtract_exactly(executor& exec, const matrix_ref& b, const matrix_ref& s,
                      const matrix_ref& high, const matrix_ref& low) {
  axpby(exec, -1, s, 0, high);
  if (b.memory == nullptr) return set_zero(exec, low);
  axpby(exec, 1, b, 1, high);
  const passing_matrix from_s(exec, s.type, s.rows, s.cols);
  lacpy(exec, high, from_s.ref);
  axpby(exec, -1, b, 1, from_s.ref);
  lacpy(exec, high, low);
  axpby(exec, 1, from_s.ref, -1, low);
  axpby(exec, 1, b, 1, low);
  axpby(exec, 1, s, 1, from_s.ref);
  axpby(exec, -1, from_s.ref, 1, low);
}

class augmented_residuals final : public residual_finder {
 public:
  explicit augmented_residuals(const matrix_ref& t) : t_(t) {}

  void find(executor& exec, const matrix_ref& b, const matrix_ref& x, const matrix_ref& r,
            const matrix_ref& s) override {
    const auto upper = [&](const matrix_ref& v) { return upper_part_of(v, t_); };
    const auto lower = [&](const matrix_ref& v) { return lower_part_of(v, t_); };
    if (s.memory != nullptr) of_t_->find(exec, upper(b), lower(x), {}, upper(s));
    if (r.memory != nullptr) {
      const passing_matrix high(exec, x.type, t_.rows, x.cols);
      const passing_matrix low(exec, x.type, t_.rows, x.cols);
      subtract_exactly(exec, upper(b), upper(x), high.ref, low.ref);
      of_t_->find(exec, high.ref, lower(x), upper(r), {});
      axpby(exec, 1, low.ref, 1, upper(r));
    }
    of_adjoint_->find(exec, lower(b), upper(x), lower(r), lower(s));
  }

 private:
  matrix_ref t_;
  std::shared_ptr<residual_finder> of_t_ = residuals_of(dense_operator(t_));
  std::shared_ptr<residual_finder> of_adjoint_ =
      residuals_of(dense_operator(t_.transposed().conjugate()));
};

/// With the heaviest rows first and the columns pivoted, QR is stable row by row (Cox and Higham).
class augmented_inverse final : public operator_base {
 public:
  augmented_inverse(executor& exec, const matrix_ref& t, const list<double>& row_lengths)
      : operator_base(t.rows + t.cols, t.rows + t.cols),
        qr_(exec, t.type, t.rows, t.cols),
        tau_(exec, t.type, t.cols),
        swaps_(exec, element_type::int32, t.cols) {
    index_list order = counting_up(row_lengths.count());
    std::ranges::sort(order, {}, [&](std::int32_t i) { return std::pair(-row_lengths[i], i); });
    order_ = device_copy(exec, order);
    places_ = device_copy(exec, inverse_of(order));
    permute(exec, order_, {}, t, qr_.ref);
    geqp3(exec, qr_.ref, tau_.ref(), swaps_.ref(), nullptr);
  }

  void apply(executor& exec, const matrix_ref& b, const matrix_ref& x) override {
    const matrix_ref& qr = qr_.ref;
    const matrix_ref triangle = row_range(qr, 0, qr.cols);
    const scratch rotated(exec, x.type, qr.rows, x.cols);
    const scratch h(exec, x.type, qr.cols, x.cols);
    const matrix_ref top = row_range(rotated.ref(), 0, qr.cols);
    const matrix_ref y = lower_part_of(x, qr);
    lacpy(exec, lower_part_of(b, qr), h.ref());
    laswp(exec, h.ref(), swaps_.ref(), 0, false);
    trsm(exec, triangle.transposed().conjugate(), {.upper = false}, h.ref());
    permute(exec, order_, {}, upper_part_of(b, qr), rotated.ref());
    unmqr(exec, qr, tau_.ref(), rotated.ref(), true);

    lacpy(exec, top, y);
    axpby(exec, -1, h.ref(), 1, y);
    trsm(exec, triangle, {.upper = true}, y);
    laswp(exec, y, swaps_.ref(), 0, true);
    lacpy(exec, h.ref(), top);
    unmqr(exec, qr, tau_.ref(), rotated.ref(), false);
    permute(exec, places_, {}, rotated.ref(), upper_part_of(x, qr));
  }

 private:
  passing_matrix qr_;
  scratch tau_;
  scratch swaps_;
  device_array order_;
  device_array places_;
};

class checked_fit {
 public:
  checked_fit(executor& exec, const matrix_ref& a, const matrix_ref& b, const matrix_ref& x,
              const least_squares_options& options)
      : exec_(exec),
        b_(b),
        x_(x),
        is_tall_(a.rows >= a.cols),
        t_(is_tall_ ? a : a.transposed().conjugate()),
        is_rank_given_(options.rank_tolerance.has_value()),
        tolerance_(options.rank_tolerance.value_or(default_rank_tolerance(a))),
        fit_(gels(exec, a, b, x, tolerance_)) {}

  least_squares_summary judged() {
    if (fit_.fault != nullptr) {
      fit_.outcome = solve_outcome::not_finite;
      return fit_;
    }
    const extent rank = fit_.rank < t_.cols && !is_rank_given_ ? rank_with_even_rows() : fit_.rank;
    if (rank > fit_.rank) fit_.forward_error = HUGE_VAL;
    fit_.outcome = verdict_on_error(x_.type, fit_.forward_error);
    if (fit_.outcome != solve_outcome::converged && rank == t_.cols && !x_.empty()) refine();
    return fit_;
  }

 private:
  /// Light rows can be lost in the rounding of heavy ones, though they are what fixes x.
  extent rank_with_even_rows() const {
    list<double> lengths = column_lengths(exec_, t_.transposed());
    const double longest = std::ranges::max(lengths);
    if (longest == 0) return 0;
    for (double& length : lengths)
      length = power_of_two_near(length > 0 ? length : longest, t_.type);
    if (!is_uneven(std::ranges::min(lengths), longest)) return fit_.rank;
    const passing_matrix even(exec_, t_.type, t_.rows, t_.cols);
    permute(exec_, {}, device_copy(exec_, t_.type, reciprocals(lengths)), t_, even.ref);
    return gels(exec_, even.ref, col_range(even.ref, 0, 0), even.ref.block(0, 0, t_.cols, 0),
                tolerance_)
        .rank;
  }

  /// For a tall A the unknowns are the residual and x, and otherwise x and the multipliers.
  void refine() {
    const linear_system system{
        .exec = exec_,
        .a = nullptr,
        .m = std::make_shared<augmented_inverse>(exec_, t_, column_lengths(exec_, t_.transposed())),
        .residuals = std::make_shared<augmented_residuals>(t_),
        .may_accelerate = false,
        .wanted = std::pair(is_tall_ ? t_.rows : 0, x_.rows)};
    const passing_matrix b(exec_, x_.type, t_.rows + t_.cols, x_.cols);
    const passing_matrix x(exec_, x_.type, t_.rows + t_.cols, x_.cols);
    set_zero(exec_, b.ref);
    lacpy(exec_, b_, row_range(b.ref, is_tall_ ? 0 : t_.rows, b_.rows));
    std::optional<probe_findings> probed;
    const solve_summary worst = worst_of(
        certified_solve(system, {b.ref}, {x.ref}, {accuracy_goal::to_rounding(x_.type)}, probed));
    const double error = worst.forward_error.value_or(HUGE_VAL);
    if (worst.outcome != solve_outcome::converged && error >= fit_.forward_error) return;

    fit_.outcome = worst.outcome;
    fit_.forward_error = error;
    fit_.rank = t_.cols;
    fit_.is_shortest = true;
    lacpy(exec_, row_range(x.ref, is_tall_ ? t_.rows : 0, x_.rows), x_);
    fit_.residual_norms = column_lengths(exec_, row_range(x.ref, 0, is_tall_ ? t_.rows : 0));
  }

  executor& exec_;
  matrix_ref b_;
  matrix_ref x_;
  bool is_tall_;
  matrix_ref t_;
  bool is_rank_given_;
  double tolerance_;
  least_squares_summary fit_;
};

void check_operand(executor& exec, const matrix_ref& operand, const char* name) {
  require_single(operand, "least squares");
  require(operand.table == nullptr, "least squares takes one matrix, not one from a table");
  check_input(exec, operand, name);
}

}  // namespace

list<double> column_lengths(executor& exec, const matrix_ref& a) {
  const scratch norms(exec, real_type(a.type), a.cols);
  column_norms(exec, a, norms.ref());
  return download_moduli(exec, norms.ref());
}

void check_fit(executor& exec, extent rows, extent cols, const matrix_ref& b, const matrix_ref& x,
               std::optional<double> rank_tolerance) {
  require(b.rows == rows && x.rows == cols && x.cols == b.cols,
          "A is {} by {}, so B, which is {} by {}, and X, which is {} by {}, do not fit it", rows,
          cols, b.rows, b.cols, x.rows, x.cols);
  const double tolerance = rank_tolerance.value_or(0);
  require(tolerance >= 0, "the tolerance for the rank is {}, but must be zero or more", tolerance);
  check_operand(exec, b, "B");
  check_operand(exec, x, "X");
  check_output(exec, x, "X");
  require_distinct(b, x, "B and X");
}

least_squares_report least_squares(executor& exec, const matrix_ref& a, const matrix_ref& b,
                                   const matrix_ref& x, const least_squares_options& options) {
  require(is_scalar(a.type), "the elements must be real or complex");
  require(std::min(a.rows, a.cols) <= max_index, "QR is limited to {} columns", max_index);
  check_fit(exec, a.rows, a.cols, b, x, options.rank_tolerance);
  check_operand(exec, a, "A");
  require_distinct(a, x, "A and X");
  return least_squares_report(checked_fit(exec, a, b, x, options).judged());
}

}  // namespace clsolve::detail

namespace clsolve {

std::string least_squares_report::message(index_base base) const {
  if (ok()) return fmt::format("the rank is {}", rank());
  if (outcome() == solve_outcome::stagnation)
    return "refinement stalled: the matrix is too ill-conditioned or too deficient in rank for "
           "sparse factors, and too large to be made dense";
  if (outcome() == solve_outcome::ill_conditioned)
    return fmt::format("the problem is ill-conditioned, and {}",
                       detail::doubt_in_words("x", forward_error()));
  return fmt::format(fmt::runtime(summary_.fault), summary_.place + detail::first_index(base)) +
         " is NaN or infinite, or so large that its length overflows";
}

void least_squares_report::require_ok() const {
  if (!ok()) throw error(detail::code_for(outcome()), message());
}

}  // namespace clsolve
