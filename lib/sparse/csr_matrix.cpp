#include <clsolve/csr_matrix.hpp>

#include "runtime/transfer.hpp"
#include "runtime/validation.hpp"
#include "sparse/plain_csr.hpp"

namespace clsolve::detail {

template <class T>
owned_csr owned_csr::copy_of(executor& exec, const host_matrix<T>& a) {
  if (a.is_dense()) return copy_of(exec, a.to_sparse());
  check_type(exec, element_type_of<T>());
  owned_csr copy;
  copy.rows_ = a.rows();
  copy.cols_ = a.cols();
  copy.offsets_ = device_copy(exec, a.offsets());
  copy.columns_ = device_copy(exec, a.columns());
  copy.values_ = {exec, element_type_of<T>(), std::ssize(a.values()), a.values().data()};
  // A host matrix's pattern needs no checking.
  for (std::size_t i = 1; i < a.offsets().size(); ++i)
    copy.longest_row_ = std::max<extent>(copy.longest_row_, a.offsets()[i] - a.offsets()[i - 1]);
  return copy;
}

owned_csr owned_csr::copy_of(executor& exec, const csr_ref& a) {
  const plain_csr plain(exec, a);
  owned_csr copy;
  copy.rows_ = a.rows;
  copy.cols_ = a.cols;
  copy.longest_row_ = a.longest_row;
  copy.offsets_ = kept_copy(exec, row_range(plain.offsets, 0, a.rows + 1));
  copy.columns_ = kept_copy(exec, row_range(plain.columns, 0, a.entries));
  copy.values_ = kept_copy(exec, row_range(a.values, 0, a.entries));
  return copy;
}

template owned_csr owned_csr::copy_of(executor&, const host_matrix<float>&);
template owned_csr owned_csr::copy_of(executor&, const host_matrix<double>&);
template owned_csr owned_csr::copy_of(executor&, const host_matrix<std::complex<float>>&);
template owned_csr owned_csr::copy_of(executor&, const host_matrix<std::complex<double>>&);

}  // namespace clsolve::detail
