#include "direct/front_inverse.hpp"

#include "core/entries.hpp"
#include "sparse/read_matrix.hpp"

namespace clsolve::detail {
namespace {

/// Nothing if a value is not finite, since no pivots would help that.
std::optional<any_host_matrix> read_back(executor& exec, const csr_ref& a) {
  std::optional<any_host_matrix> read = read_matrix(exec, a).first;
  const auto is_all_finite = []<class T>(const host_matrix<T>& m) {
    return std::ranges::all_of(m.values(), is_finite<T>);
  };
  if (!std::visit(is_all_finite, *read)) read.reset();
  return read;
}

}  // namespace

bool front_inverse::needs_other_pivots() const {
  if (!factors_->tests_pivots() || factors_->rule().gives_up) return false;
  const pivot_tallies& tallies = factors_->tallies();
  if (again_->tries_unstable && tallies.first_fault.fault == pivot_fault::unstable_pivot)
    return factors_->has_grown() || tallies.boosted > 0;
  return tallies.first_fault.fault != pivot_fault::none;
}

bool front_inverse::find_other_pivots(const decltype(direct_options::progress)& progress) {
  if (first_fault().fault != pivot_fault::unstable_pivot || factors_->rule().gives_up) return false;
  // What has not been good enough once is not tried for later values.
  again_->tries_unstable = false;
  direct_options options = again_->options;
  options.progress = progress;
  const std::optional<any_host_matrix> a = read_back(*owner(), again_->matrix);
  if (a) search_and_factor(*a, options);
  return a.has_value();
}

void front_inverse::factor_first(const decltype(direct_options::progress)& progress) {
  direct_options options = again_->options;
  options.progress = progress;
  factors_->factor(again_->matrix.values, options);
  if (!needs_other_pivots()) return;
  if (const auto a = read_back(*owner(), again_->matrix)) search_and_factor(*a, options);
}

/// The last plan is tried first. If it fails, the new values get the plan that they would have had
/// from the start, so that fill does not build up over a sequence. Only the ordering is kept.
void front_inverse::refactor(const matrix_ref& values) {
  const direct_options& options = again_->options;
  if (factors_->has_memory()) {
    factors_->factor(values, options);
    // A scaling that was made for other values can make good pivots look like zeros.
    if (!factors_->tests_pivots() || factors_->rule().gives_up ||
        (!needs_other_pivots() && factors_->null_pivots().count() <= again_->known_nullity))
      return;
  }
  const std::optional<any_host_matrix> a = read_back(*owner(), again_->matrix);
  if (!a) return factors_->factor(values, options);
  take_plan(*a, order_fronts(*a, options, owner()->profile(), nullptr, factors_->outline().basis),
            options);
  factors_->factor(values, options);
  if (needs_other_pivots()) search_and_factor(*a, options);
  if (!needs_other_pivots()) again_->known_nullity = factors_->null_pivots().count();
}

void front_inverse::take_plan(const any_host_matrix& a, const ordered_fronts& ordered,
                              const direct_options& options) {
  factors_->take_plan(plan_fronts(*owner(), a, ordered, options, again_->other_bytes));
}

void front_inverse::search_and_factor(const any_host_matrix& a, const direct_options& options) {
  const extent limit =
      options.memory_limit.value_or(static_cast<extent>(owner()->device().memory()));
  const found_pivots found =
      factors_->search(again_->matrix.values, limit - again_->other_bytes, options);
  const front_outline& outline = factors_->outline();
  take_plan(a,
            order_as_found(a, outline.kind, found, outline.basis, owner()->target(outline.stored)),
            options);
  factors_->factor(again_->matrix.values, options);
  factors_->accept_growth();
}

}  // namespace clsolve::detail
