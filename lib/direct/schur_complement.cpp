#include <clsolve/schur.hpp>

#include "blas/copy.hpp"
#include "core/entries.hpp"
#include "core/fail.hpp"
#include "direct/checked_inverse.hpp"
#include "lapack/gels.hpp"
#include "operator/matrices.hpp"
#include "runtime/transfer.hpp"
#include "runtime/validation.hpp"

// The functions behind schur.hpp.

namespace clsolve::detail {

class condensed_system {
 public:
  condensed_system(executor& exec, whole_matrix a, const index_list& kept,
                   const direct_options& options)
      : exec_(exec), rows_(order_of(a.matrix)), kept_(kept.count()) {
    check_analysis(exec, a, options);
    check_kept(kept, type_of(a.matrix), options);
    store_diagonal(a, kept);
    border_ = std::make_shared<front_border>(exec, a.matrix, kept);
    mask_kept(a.matrix, kept);
    analysed_matrix analysis = analysis_of(exec, std::move(a), options, kept, border_->bytes());
    const pivot_rule rule = pivot_rule_for(options, analysis.plan.outline.stored);
    masked_ = checked_inverse::make(std::move(analysis), rule, kept.empty() ? nullptr : border_);
    (void)factors();
  }

  extent size() const { return kept_; }

  void refactor(const matrix_ref& values) {
    masked_->refactor(values);
    (void)factors();
  }

  /// Throws unless the leading block is regular.
  checked_inverse& factors() const {
    if (const pivot_finding bad = masked_->first_fault(); bad.row >= 0)
      fail(error_code::numerical_failure, "the leading block cannot be factored: {}",
           describe(bad.fault, bad.row));
    if (const extent nullity = masked_->nullity(); nullity > 0)
      fail(error_code::numerical_failure,
           "the leading block is singular: it has {} unknowns, but its rank is {}", rows_ - kept_,
           rows_ - kept_ - nullity);
    return *masked_;
  }

  direct_summary copy_to(const matrix_ref& s) const {
    check(s, kept_, kept_, "the Schur complement", true);
    const matrix_ref own{border_->complement.ref().memory, s.type, kept_, kept_, 1, kept_};
    direct_summary summary = factors().judge_unrefined(own);
    if (!s.empty()) lacpy(exec_, own, s);
    finish(exec_);
    return summary;
  }

  direct_summary condense(const matrix_ref& b, const matrix_ref& g) const {
    check(b, rows_, b.cols, "the right-hand side", false);
    check(g, kept_, b.cols, "the condensed right-hand side", true);
    if (g.empty()) return {};
    const passing_matrix x(exec_, b.type, rows_, b.cols);
    const passing_matrix r(exec_, b.type, rows_, b.cols);
    select(b, {}, r.ref);
    direct_summary summary = factors().solve(r.ref, x.ref);
    subtract_product(b, x.ref, r.ref);
    permute(exec_, border_->kept, {}, r.ref, g);
    return unless_not_finite(exec_, std::move(summary), g);
  }

  direct_summary expand(const matrix_ref& b, const matrix_ref& y, const matrix_ref& x) const {
    check(b, rows_, b.cols, "the right-hand side", false);
    check(y, kept_, b.cols, "the kept unknowns' solution", false);
    check(x, rows_, b.cols, "the solution", true);
    if (x.empty()) return {};
    const passing_matrix known(exec_, b.type, rows_, b.cols);
    const passing_matrix r(exec_, b.type, rows_, b.cols);
    select({}, y, known.ref);
    subtract_product(b, known.ref, r.ref);
    select(r.ref, y, known.ref);
    direct_summary summary = factors().solve(known.ref, x);
    finish(exec_);
    return summary;
  }

 private:
  void check_kept(const index_list& kept, element_type type, const direct_options& options) const {
    require(!options.single_precision || !is_double(type),
            "a Schur complement is not refined, so its factors cannot be in single precision");
    auto seen = list<char>::filled(rows_);
    for (const std::int32_t v : kept) {
      require(v >= 0 && v < rows_, "unknown {} is to be kept, but they are numbered from 0 to {}",
              v, rows_ - 1);
      require(std::exchange(seen[v], 1) == 0, "unknown {} is to be kept twice", v);
    }
    const extent limit =
        std::min(options.memory_limit.value_or(largest_buffer(exec_)), largest_buffer(exec_));
    if (kept_ * kept_ > limit / size_of(type) || rows_ + kept_ > max_index)
      fail(error_code::out_of_memory,
           "the Schur complement on {} unknowns would take {:.0f} bytes, but the memory leaves {}",
           kept_, work_of(kept_, kept_, size_of(type)), limit);
  }

  void check(const matrix_ref& a, extent rows, extent cols, std::string_view name,
             bool is_written) const {
    require(a.rows == rows && a.cols == cols, "{} is {} by {}, but must be {} by {}", name, a.rows,
            a.cols, rows, cols);
    require_single(a, "a Schur complement");
    is_written ? check_output(exec_, a, name) : check_input(exec_, a, name);
  }

  /// X gets Y in the kept rows, and B's others. One with no memory stands for zero.
  void select(const matrix_ref& b, const matrix_ref& y, const matrix_ref& x) const {
    const passing_matrix both(exec_, x.type, rows_ + kept_, x.cols);
    set_zero(exec_, both.ref);
    if (!b.empty()) lacpy(exec_, b, row_range(both.ref, 0, rows_));
    if (!y.empty()) lacpy(exec_, y, row_range(both.ref, rows_, kept_));
    permute(exec_, border_->selection, {}, both.ref, x);
  }

  /// R = B - A X, with the whole matrix.
  void subtract_product(const matrix_ref& b, const matrix_ref& x, const matrix_ref& r) const {
    csr_ref whole = masked_->matrix();
    whole.values = border_->values.ref();
    residuals_of(csr_operator(whole))->find(exec_, b, x, r, {});
  }

  executor& exec_;
  extent rows_;
  extent kept_;
  std::shared_ptr<front_border> border_;
  /// It keeps the executor alive.
  std::shared_ptr<checked_inverse> masked_;
};

condensed_ref condense(executor& exec, any_host_matrix a, const std::vector<std::int32_t>& kept,
                       const direct_options& options) {
  return std::make_shared<condensed_system>(exec, whole_for(std::move(a), options), kept, options);
}

condensed_ref condense(executor& exec, const csr_ref& a, const std::vector<std::int32_t>& kept,
                       const direct_options& options) {
  return std::make_shared<condensed_system>(exec, whole_for(exec, a, options), kept, options);
}

extent order_of(const condensed_ref& system) { return system->size(); }

void refactor(const condensed_ref& system, const matrix_ref& values) { system->refactor(values); }

direct_report copy_complement(const condensed_ref& system, const matrix_ref& s) {
  return direct_report(system->copy_to(s));
}

direct_report condense_columns(const condensed_ref& system, const matrix_ref& b,
                               const matrix_ref& g) {
  return direct_report(system->condense(b, g));
}

direct_report expand_columns(const condensed_ref& system, const matrix_ref& b, const matrix_ref& y,
                             const matrix_ref& x) {
  return direct_report(system->expand(b, y, x));
}

inertia_report inertia_of(const condensed_ref& system) {
  const inertia_report masked = system->factors().inertia();
  return inertia_report({{masked.positive() - system->size(), masked.negative(), 0}});
}

signed_logarithm determinant_of(const condensed_ref& system) {
  return system->factors().determinant();
}

}  // namespace clsolve::detail
