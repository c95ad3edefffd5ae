#include <clsolve/csr_matrix.hpp>

#include "runtime/transfer.hpp"
#include "runtime/validation.hpp"
#include "sparse/plain_csr.hpp"

namespace clsolve::detail {
namespace {

/// A host matrix's pattern needs no checking.
extent longest_row_of(const std::vector<std::int32_t>& offsets) {
  extent longest = 0;
  for (std::size_t i = 1; i < offsets.size(); ++i)
    longest = std::max<extent>(longest, offsets[i] - offsets[i - 1]);
  return longest;
}

}  // namespace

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
  copy.longest_row_ = longest_row_of(a.offsets());
  return copy;
}

owned_csr owned_csr::borrowing(executor& exec, any_host_matrix& a) {
  return std::visit(
      [&]<class T>(const host_matrix<T>& m) {
        check_type(exec, element_type_of<T>());
        const auto borrow = [&]<class Element>(const std::vector<Element>& array) {
          return device_array::borrowing(exec, element_type_of<Element>(), std::ssize(array),
                                         const_cast<Element*>(array.data()));
        };
        owned_csr made;
        made.rows_ = m.rows();
        made.cols_ = m.cols();
        made.longest_row_ = longest_row_of(m.offsets());
        made.offsets_ = borrow(m.offsets());
        made.columns_ = borrow(m.columns());
        made.values_ = borrow(m.values());
        return made;
      },
      a);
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
