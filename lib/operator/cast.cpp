#include "operator/cast.hpp"

#include "blas/convert.hpp"
#include "lapack/lange.hpp"

namespace clsolve::detail {
namespace {

class cast_operator final : public operator_wrapper {
 public:
  using operator_wrapper::operator_wrapper;

  void apply(executor& exec, const matrix_ref& b, const matrix_ref& x) override {
    const scratch sizes(exec, element_type::float64, b.cols);
    const scratch rounded(exec, single_type(b.type), b.rows, b.cols);
    find_column_maxima(exec, b, sizes);
    to_single_precision(exec, b, rounded.ref(), sizes.memory());
    inner()->apply(exec, rounded.ref(), rounded.ref());
    to_double_precision(exec, rounded.ref(), x, sizes.memory());
  }
  operator_ref transposed() override { return cast_to_double(inner()->transposed()); }

  void refresh(const matrix_ref& values) override { pass_on(&operator_base::refresh, values); }
  void refactor(const matrix_ref& values) override { pass_on(&operator_base::refactor, values); }

 private:
  void pass_on(void (operator_base::*take)(const matrix_ref&), const matrix_ref& values) const {
    const scratch rounded(*owner(), single_type(values.type), values.rows, values.cols);
    to_single_precision(*owner(), values, rounded.ref());
    (*inner().*take)(rounded.ref());
  }
};

}  // namespace

operator_ref cast_to_double(const operator_ref& in_single) {
  return std::make_shared<cast_operator>(in_single);
}

}  // namespace clsolve::detail
