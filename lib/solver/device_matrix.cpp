#include "solver/device_matrix.hpp"

#include <clsolve/dense.hpp>

#include "core/fail.hpp"
#include "operator/matrices.hpp"
#include "runtime/validation.hpp"
#include "sparse/check_csr.hpp"

namespace clsolve::detail {

any_host_matrix read_matrix(executor& exec, const csr_ref& a) {
  check_arrays(exec, a);
  require(a.entries < max_index, "a solver's matrix is limited to {} entries", max_index - 1);
  auto offsets = read_indices<std::int32_t>(exec, a.offsets);
  if (offsets.empty()) offsets.push_back(static_cast<std::int32_t>(base_of(a)));
  return with_scalar_type(a.values.type, [&]<class T>(T) -> any_host_matrix {
    return host_matrix<T>::csr(a.rows, a.cols, std::move(offsets),
                               read_indices<std::int32_t>(exec, a.columns),
                               download<T>(exec, a.values), a.base);
  });
}

any_host_matrix read_matrix(executor& exec, const matrix_ref& a) {
  require_single(a, "a solver");
  check_input(exec, a, "the matrix");
  const device_array packed(exec, a.type, a.rows * a.cols);
  copy(exec, a, {packed.ref().memory, a.type, a.rows, a.cols, 1, a.rows});
  return with_scalar_type(a.type, [&]<class T>(T) -> any_host_matrix {
    return host_matrix<T>::dense(a.rows, a.cols, download<T>(exec, packed.ref()));
  });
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

void device_matrix::write(const executor& exec, const any_host_matrix& a) const {
  std::visit(
      [&](const auto& m) {
        upload(exec, m.values().data(), m.is_dense() ? dense_.ref() : values_);
      },
      a);
}

}  // namespace clsolve::detail
