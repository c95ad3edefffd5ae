#include "operator/operator.hpp"

#include "core/fail.hpp"
#include "runtime/validation.hpp"

namespace clsolve::detail {
namespace {

class conjugated_operator final : public operator_wrapper {
 public:
  using operator_wrapper::operator_wrapper;

  void apply(executor& exec, const matrix_ref& b, const matrix_ref& x) override {
    inner()->apply(exec, b.conjugate(), x.conjugate());
  }
  operator_ref transposed() override { return conjugated(inner()->transposed()); }
  const operator_ref& original() const { return inner(); }
};

class product_operator final : public operator_wrapper {
 public:
  product_operator(const operator_ref& second, operator_ref first)
      : operator_wrapper(second), first_(std::move(first)) {}

  void apply(executor& exec, const matrix_ref& b, const matrix_ref& x) override {
    const scratch between(exec, x.type, x.rows, x.cols);
    first_->apply(exec, b, between.ref());
    inner()->apply(exec, between.ref(), x);
  }

 private:
  operator_ref first_;
};

}  // namespace

operator_ref product_of(const operator_ref& second, const operator_ref& first) {
  return std::make_shared<product_operator>(second, first);
}

operator_ref operator_base::transposed() {
  fail(error_code::unsupported, "this operator cannot be transposed");
}

operator_ref conjugated(const operator_ref& inner) {
  if (const auto* twice = dynamic_cast<conjugated_operator*>(inner.get())) return twice->original();
  return std::make_shared<conjugated_operator>(inner);
}

void check_values(const executor& exec, const matrix_ref& values, extent entries) {
  require(values.rows >= entries, "the matrix has {} entries, but there are {} values", entries,
          values.rows);
  require(is_contiguous(values), "the values must be contiguous");
  check_input(exec, values, "the array of values");
}

}  // namespace clsolve::detail
