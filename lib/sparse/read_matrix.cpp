#include "sparse/read_matrix.hpp"

#include "core/fail.hpp"
#include "runtime/transfer.hpp"
#include "sparse/check_csr.hpp"

namespace clsolve::detail {

std::pair<any_host_matrix, value_order> read_matrix(executor& exec, const csr_ref& a) {
  check_arrays(exec, a);
  require(a.entries < max_index, "a solver's matrix is limited to {} entries", max_index - 1);
  auto offsets = read_indices<std::int32_t>(exec, a.offsets);
  if (offsets.empty()) offsets.push_back(static_cast<std::int32_t>(base_of(a)));
  const auto columns = read_indices<std::int32_t>(exec, row_range(a.columns, 0, a.entries));
  const auto values = download<std::byte>(exec, row_range(a.values, 0, a.entries));
  const any_arrays given{{a.rows, a.cols, a.entries, offsets.data(), columns.data(), values.data(),
                          layout::row_major, given_entries::all, a.base},
                         a.values.type,
                         element_type::int32};
  any_host_matrix made = matrix_of(given);
  value_order order(given, made);
  return {std::move(made), std::move(order)};
}

}  // namespace clsolve::detail
