#include "solver/device_matrix.hpp"

#include <clsolve/dense.hpp>

#include "core/fail.hpp"
#include "operator/matrices.hpp"
#include "runtime/validation.hpp"
#include "sparse/check_csr.hpp"

namespace clsolve::detail {

device_matrix::device_matrix(owned_csr a)
    : sparse_(std::move(a)), values_(csr().values), product_(csr_operator(csr())) {}

device_matrix::device_matrix(executor& exec, const matrix_ref& a)
    : dense_(exec, a.type, a.rows * a.cols),
      values_{dense_.ref().memory, a.type, a.rows, a.cols, 1, a.rows},
      product_(dense_operator(values_)) {
  copy(exec, a, values_);
}

device_matrix::device_matrix(executor& exec, const any_host_matrix& a) {
  check_type(exec, type_of(a));
  std::visit(
      [&](const auto& m) {
        if (m.is_dense()) {
          dense_ = {exec, type_of(a), std::ssize(m.values()), m.values().data()};
          values_ = {dense_.ref().memory, type_of(a), m.rows(), m.cols(), 1, m.rows()};
          product_ = dense_operator(values_);
        } else {
          sparse_ = owned_csr::copy_of(exec, m);
          values_ = csr().values;
          product_ = csr_operator(csr());
        }
      },
      a);
}

any_host_matrix device_matrix::read_dense(const executor& exec) const {
  return with_scalar_type(values_.type, [&]<class T>(T) -> any_host_matrix {
    return host_matrix<T>::dense(values_.rows, values_.cols, download<T>(exec, dense_.ref()));
  });
}

device_matrix device_matrix::transposed(executor& exec) const {
  return csr().rows > 0 ? device_matrix(owned_csr::transpose_of(exec, csr(), false))
                        : device_matrix(exec, values_.transposed());
}

const std::shared_ptr<residual_finder>& device_matrix::residuals() const {
  return residuals_ ? residuals_ : residuals_ = residuals_of(product_);
}

void device_matrix::write(const executor& exec, const any_host_matrix& a) const {
  std::visit(
      [&](const auto& m) {
        upload(exec, m.values().data(), m.is_dense() ? dense_.ref() : values_);
      },
      a);
}

}  // namespace clsolve::detail
