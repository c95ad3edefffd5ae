#include <clsolve/sparse_least_squares.hpp>

#include "accuracy/verdict.hpp"
#include "blas/vector.hpp"
#include "core/entries.hpp"
#include "core/fail.hpp"
#include "core/host_memory.hpp"
#include "direct/augmented_system.hpp"
#include "direct/least_squares.hpp"
#include "runtime/transfer.hpp"
#include "runtime/validation.hpp"
#include "sparse/read_matrix.hpp"

// Sparse least squares: the checks, the scaling of B, and the order in which methods are tried.

namespace clsolve::detail {
namespace {

void check_sparse_fit(executor& exec, extent rows, extent cols, const matrix_ref& b,
                      const matrix_ref& x, const sparse_least_squares_options& options) {
  check_fit(exec, rows, cols, b, x, options.rank_tolerance);
  require(options.dense_limit >= 0, "the limit on a dense matrix's entries cannot be negative");
  require(options.memory_limit.value_or(0) >= 0, "the memory limit cannot be negative");
}

class sparse_fit {
 public:
  sparse_fit(executor& exec, const any_host_matrix& a, const matrix_ref& b, const matrix_ref& x,
             const sparse_least_squares_options& options)
      : exec_(exec),
        a_(a),
        b_(b),
        x_(x),
        options_(options),
        memory_(options.memory_limit.value_or(static_cast<extent>(exec.device().memory()))) {}

  least_squares_report run() {
    if (std::visit([](const auto& m) { return m.is_dense(); }, a_)) {
      if (!has_room_for_qr())
        fail(error_code::out_of_memory,
             "least squares for a dense {} by {} matrix takes more than the memory allowed",
             b_.rows, x_.rows);
      return by_qr();
    }
    require_room();
    const tall_form t(a_);
    fit_.used_qr = false;
    fit_.residual_norms = column_lengths(exec_, b_);
    if (!are_finite(t.lengths, t.is_tall ? "column {} of A" : "row {} of A") ||
        !are_finite(fit_.residual_norms, "column {} of B"))
      return finished();
    if (t.used > 0 && !by_factors(t)) return by_qr();
    if (t.used == 0 && !x_.empty()) set_zero(exec_, x_);
    if (t.used < std::min(b_.rows, x_.rows)) fit_.reciprocal_condition = 0;
    return finished();
  }

 private:
  void require_room() const {
    const extent size = b_.rows + x_.rows;
    const extent entries = std::visit([](const auto& m) { return std::ssize(m.values()); }, a_);
    require(size + 2 * entries < max_index,
            "sparse least squares is limited to {} in A's rows, its columns and twice its entries "
            "together, but this A has {}",
            max_index - 1, size + 2 * entries);
    const double each = static_cast<double>(size) * static_cast<double>(b_.cols) * size_of(x_.type);
    if (each > static_cast<double>(std::min(largest_buffer(exec_), memory_ / 4)))
      fail(error_code::out_of_memory,
           "least squares for {} columns takes four arrays of {:.3g} GB, which is more than the "
           "memory allowed",
           b_.cols, each / 1e9);
  }

  /// QR factors a copy, so it takes at least twice the matrix.
  bool has_room_for_qr() const {
    const extent most = std::min(largest_buffer(exec_), memory_ / 2) / size_of(x_.type);
    return b_.rows * x_.rows <= most;
  }
  bool may_use_qr() const {
    const extent entries = b_.rows * x_.rows;
    return entries <= options_.dense_limit && has_room_for_qr() &&
           has_host_room(entries * size_of(x_.type));
  }

  least_squares_report by_qr() const {
    const device_array values = std::visit(
        [&](const auto& m) {
          const auto copy = [&](const auto& dense) {
            return device_array(exec_, x_.type, std::ssize(dense.values()), dense.values().data());
          };
          return m.is_dense() ? copy(m) : copy(m.to_dense());
        },
        a_);
    return least_squares(exec_, {values.ref().memory, x_.type, b_.rows, x_.rows, 1, b_.rows}, b_,
                         x_, {options_.rank_tolerance});
  }

  /// Returns false, with X as it was, to leave the problem to QR.
  bool by_factors(const tall_form& t) {
    list<double> units = fit_.residual_norms;
    for (double& unit : units) unit = unit > 0 ? power_of_two_near(unit, x_.type) : 1;
    const passing_matrix b(exec_, x_.type, b_.rows, b_.cols);
    const passing_matrix x(exec_, x_.type, x_.rows, x_.cols);
    if (!b_.empty())
      permute(exec_, {}, device_copy(exec_, x_.type, reciprocals(units)), b_.transposed(),
              b.ref.transposed());

    extent bytes = 0;
    try {
      augmented_system system(exec_, t, false, options_, memory_);
      fit_ = system.solve(b.ref, x.ref);
      bytes = system.bytes();
    } catch (const error& e) {
      if (e.code() != error_code::out_of_memory || !may_use_qr()) throw;
      return false;
    }
    if (fit_.outcome != solve_outcome::converged) {
      if (may_use_qr()) return false;
      try_pivots_from_t(t, b.ref, x.ref, bytes);
    }
    if (!x_.empty()) deliver(x.ref, units, t.unit);
    return true;
  }

  /// The fill of these factors can be that of a dense matrix, so they get limited memory.
  void try_pivots_from_t(const tall_form& t, const matrix_ref& b, const matrix_ref& x,
                         extent first_bytes) {
    const extent limit = std::min(memory_, std::max(8 * first_bytes, 256 * mebibyte));
    try {
      const passing_matrix other(exec_, x.type, x.rows, x.cols);
      least_squares_summary fit =
          augmented_system(exec_, t, true, options_, limit).solve(b, other.ref);
      const auto badness = [](const least_squares_summary& s) {
        return std::tuple(s.outcome != solve_outcome::converged, !has_solution(s.outcome),
                          s.forward_error);
      };
      if (badness(fit) >= badness(fit_)) return;
      if (!x.empty()) lacpy(exec_, other.ref, x);
      fit_ = std::move(fit);
    } catch (const error& e) {
      if (e.code() != error_code::out_of_memory) throw;
    }
  }

  /// Takes x back to the caller's units, and measures its residuals.
  void deliver(const matrix_ref& x, const list<double>& b_units, double a_unit) {
    // The ratio of the units may be out of range where x is not, but its square root never is.
    for (const int half : {0, 1}) {
      list<double> scales;
      for (const double unit : b_units)
        scales.push_back(std::ldexp(1.0, (std::ilogb(unit) - std::ilogb(a_unit) + half) >> 1));
      permute(exec_, {}, device_copy(exec_, x.type, scales), x.transposed(), x.transposed());
    }
    const list<double> lengths = column_lengths(exec_, x);
    if (!are_finite(lengths, "column {} of X")) return;
    lacpy(exec_, x, x_);
    const owned_csr a = std::visit([&](const auto& m) { return owned_csr::copy_of(exec_, m); }, a_);
    const passing_matrix r(exec_, b_);
    residuals_of(csr_operator(a.ref()))->find(exec_, r.ref, x, r.ref, {});
    fit_.residual_norms = column_lengths(exec_, r.ref);
  }

  /// Notes the first that is not.
  bool are_finite(const std::vector<double>& lengths, const char* name) {
    const auto bad = std::ranges::find_if_not(lengths, is_finite<double>);
    if (bad == lengths.end()) return true;
    fit_.fault = name;
    fit_.place = bad - lengths.begin();
    return false;
  }

  least_squares_report finished() {
    if (fit_.fault != nullptr) {
      const double nan = std::numeric_limits<double>::quiet_NaN();
      fit_.outcome = solve_outcome::not_finite;
      fit_.residual_norms.assign(to_size(x_.cols), nan);
      fit_.forward_error = fit_.reciprocal_condition = nan;
      if (!x_.empty()) axpby(exec_, nan, x_, 0, x_);
    }
    finish(exec_);
    return least_squares_report(fit_);
  }

  executor& exec_;
  const any_host_matrix& a_;
  matrix_ref b_;
  matrix_ref x_;
  const sparse_least_squares_options& options_;
  extent memory_;
  least_squares_summary fit_;
};

}  // namespace

least_squares_report sparse_least_squares(executor& exec, const any_host_matrix& a,
                                          const matrix_ref& b, const matrix_ref& x,
                                          const sparse_least_squares_options& options) {
  std::visit([&](const auto& m) { check_sparse_fit(exec, m.rows(), m.cols(), b, x, options); }, a);
  return sparse_fit(exec, a, b, x, options).run();
}

least_squares_report sparse_least_squares(executor& exec, const csr_ref& a, const matrix_ref& b,
                                          const matrix_ref& x,
                                          const sparse_least_squares_options& options) {
  check_sparse_fit(exec, a.rows, a.cols, b, x, options);
  require_distinct(a.values, x, "A's values and X");
  const any_host_matrix read = read_matrix(exec, a).first;
  return sparse_fit(exec, read, b, x, options).run();
}

}  // namespace clsolve::detail
