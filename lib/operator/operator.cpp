#include "operator/operator.hpp"

#include "blas/moduli.hpp"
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

}  // namespace

void operator_base::subtract_product(executor& exec, const matrix_ref& x, const matrix_ref& r) {
  const scratch product(exec, r.type, r.rows, r.cols);
  apply(exec, x, product.ref());
  axpby(exec, -1, product.ref(), 1, r);
}

void operator_base::apply_moduli(executor& exec, const matrix_ref& x, const matrix_ref& y) {
  // Random signs seldom let a row's terms cancel, and hardly ever this many times running.
  constexpr int samples = 8;
  const work_vector scrambled(exec, x.type, x.rows);
  const work_vector sample(exec, x.type, y.rows);
  for (int seed = 0; seed < samples; ++seed) {
    scramble(exec, x, scrambled, seed);
    apply(exec, scrambled.ref(), sample.ref());
    keep_greater(exec, sample, y, seed == 0);
  }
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
