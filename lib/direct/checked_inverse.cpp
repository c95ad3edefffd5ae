#include "direct/checked_inverse.hpp"

#include "core/fail.hpp"
#include "direct/pivot_delays.hpp"
#include "runtime/transfer.hpp"

namespace clsolve::detail {
namespace {

any_host_matrix read_back(const executor& exec, const csr_ref& own) {
  return with_scalar_type(own.values.type, [&]<class T>(T) -> any_host_matrix {
    return host_matrix<T>::csr(own.rows, own.cols, download<std::int32_t>(exec, own.offsets),
                               download<std::int32_t>(exec, own.columns),
                               download<T>(exec, own.values));
  });
}

}  // namespace

operator_ref checked_inverse::make(analysed_matrix analysis, pivot_rule rule, bool may_replan) {
  executor& exec = *analysis.exec;
  auto own = std::make_shared<own_matrix>(own_matrix{
      {exec, analysis.a, analysis.plan.outline.hermitian},
      std::visit([&](const auto& m) { return owned_csr::copy_of(exec, m); }, analysis.a.matrix),
      std::move(analysis.options),
      may_replan});
  analysis.a = {};
  auto factors = std::make_shared<front_factors>(exec, std::move(analysis.plan), rule);
  const auto made =
      std::make_shared<checked_inverse>(exec, std::move(factors), std::move(own), false);
  made->factor_stably();
  return made;
}

operator_ref checked_inverse::transposed() {
  return std::make_shared<checked_inverse>(*owner(), shared_factors(), own_, !is_transposed());
}

const matrix_ref& checked_inverse::collect(const matrix_ref& values) {
  own_->collector.collect(*owner(), values, values_);
  own_->transpose.reset();
  return values_;
}

void checked_inverse::refresh(const matrix_ref& values) { factors().factor(collect(values)); }

void checked_inverse::refactor(const matrix_ref& values) {
  collect(values);
  factor_stably();
}

extent checked_inverse::bytes() const {
  const csr_ref a = own_->matrix.ref();
  const extent matrix = (a.offsets.rows + a.entries) * size_of(element_type::int32) +
                        a.entries * size_of(values_.type);
  return factors().bytes() + own_->collector.bytes() + (own_->transpose ? 2 : 1) * matrix;
}

void checked_inverse::factor_stably() {
  const direct_options& given = own_->options;
  factors().factor(values_, given);
  if (!own_->may_replan || rows() == 0) return;
  double least = error_of_factors();
  if (least == 0) return;
  const any_host_matrix a = read_back(*owner(), own_->matrix.ref());
  if (!std::visit(
          []<class T>(const host_matrix<T>& m) {
            return std::ranges::all_of(m.values(), is_finite<T>);
          },
          a))
    return;

  struct way {
    bool match;
    bool delays;
  };
  const bool matched = factors().outline().matched;
  const auto error_of = [&](way w) {
    try {
      replan(a, w.match, w.delays);
    } catch (const error& e) {
      if (e.code() != error_code::out_of_memory && e.code() != error_code::numerical_failure) throw;
      return HUGE_VAL;
    }
    return error_of_factors();
  };
  way best{matched, false};
  // A matching that was made for earlier values may be all that is wrong.
  for (const way w : {way{!matched, false}, way{true, true}, way{false, true}}) {
    if (given.match && *given.match != w.match) continue;
    const double error = error_of(w);
    if (error == 0) return;
    if (error < least) std::tie(best, least) = std::pair(w, error);
  }
  replan(a, best.match, best.delays);
}

void checked_inverse::replan(const any_host_matrix& a, bool match, bool delays) {
  executor& exec = *owner();
  direct_options options = own_->options;
  options.match = match;
  const extent other_bytes = bytes() - factors().bytes();
  // Pivots that are still small after their delay belong to the matrix.
  const double tolerance = options.pivot_tolerance.value_or(
      std::pow(epsilon_of(factors().outline().stored), delays ? 1 : 0.75));
  factors().take_plan(
      plan_fronts(exec, a, order_fronts(a, options, exec.profile()), options, other_bytes),
      {tolerance, tolerance});
  factors().factor(values_, options);
  if (delays) delay_small_pivots(exec, factors(), a, values_, options, other_bytes);
}

}  // namespace clsolve::detail
