#include "direct/checked_inverse.hpp"

namespace clsolve::detail {

std::shared_ptr<checked_inverse> checked_inverse::make(
    analysed_matrix analysis, pivot_rule rule, const std::shared_ptr<front_border>& border) {
  executor& exec = *analysis.exec;
  auto own = std::make_shared<own_matrix>(own_matrix{
      {exec, analysis.a, analysis.plan.outline.hermitian},
      std::visit([&](const auto& m) { return owned_csr::copy_of(exec, m); }, analysis.a.matrix)});
  const auto again = std::make_shared<replanning>(
      replanning{own->matrix.ref(), std::move(analysis.options),
                 analysis.a.device_bytes() + (border ? border->bytes() : 0)});
  analysis.a = {};
  auto factors = std::make_shared<front_factors>(exec, std::move(analysis.plan), rule, border);
  auto made =
      std::make_shared<checked_inverse>(exec, std::move(factors), again, std::move(own), false);
  made->factor_first(again->options.progress);
  return made;
}

operator_ref checked_inverse::transposed() {
  return std::make_shared<checked_inverse>(*owner(), shared_factors(), again(), own_,
                                           !is_transposed());
}

const matrix_ref& checked_inverse::collect(const matrix_ref& values) {
  const front_border* border = factors().border();
  own_->collector.collect(*owner(), values, border != nullptr ? border->values.ref() : values_);
  if (border != nullptr) border->mask(*owner(), own_->matrix.ref());
  own_->transpose.reset();
  own_->in_double.reset();
  own_->probed = {};
  own_->error_of_a_solve.reset();
  return values_;
}

void checked_inverse::refresh(const matrix_ref& values) { factors().factor(collect(values)); }

void checked_inverse::refactor(const matrix_ref& values) {
  front_inverse::refactor(collect(values));
}

extent checked_inverse::bytes() const {
  const csr_ref a = own_->matrix.ref();
  const extent matrix = (a.offsets.rows + a.entries) * size_of(element_type::int32) +
                        a.entries * size_of(values_.type);
  return factors().bytes() + own_->collector.bytes() + (own_->transpose ? 2 : 1) * matrix;
}

}  // namespace clsolve::detail
