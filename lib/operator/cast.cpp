#include "operator/cast.hpp"

#include "blas/convert.hpp"
#include "lapack/lange.hpp"

namespace clsolve::detail {
namespace {

class cast_operator final : public operator_base {
 public:
  explicit cast_operator(operator_ref inner)
      : operator_base(inner->rows(), inner->cols(), inner->owner()), inner_(std::move(inner)) {}

  void apply(executor& exec, const matrix_ref& b, const matrix_ref& x) override {
    const scratch sizes(exec, element_type::float64, b.cols);
    const scratch rounded(exec, single_type(b.type), b.rows, b.cols);
    find_column_maxima(exec, b, sizes);
    to_single_precision(exec, b, rounded.ref(), sizes.memory());
    inner_->apply(exec, rounded.ref(), rounded.ref());
    to_double_precision(exec, rounded.ref(), x, sizes.memory());
  }

 private:
  operator_ref inner_;
};

}  // namespace

operator_ref cast_to_double(const operator_ref& in_single) {
  return std::make_shared<cast_operator>(in_single);
}

}  // namespace clsolve::detail
