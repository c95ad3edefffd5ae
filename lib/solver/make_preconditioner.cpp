#include "blas/vector.hpp"
#include "operator/permuted.hpp"
#include "runtime/transfer.hpp"
#include "solver/registry.hpp"
#include "sparse/pattern.hpp"

namespace clsolve::detail {
namespace {

/// The order has to suit all the values that the pattern may get later.
index_list order_for(const stored_pattern& a, ordering chosen) {
  const extent n = a.offsets.count() - 1;
  const auto ones =
      host_matrix<float>::csr(n, n, a.offsets, a.columns, std::vector(a.columns.size(), 1.0F));
  return (chosen == ordering::minimum_degree ? minimum_degree(ones) : reverse_cuthill_mckee(ones))
      .row_order();
}

/// A matrix with its rows and columns reordered alike, and with each row sorted.
struct reordered_pattern : stored_pattern {
  reordered_pattern(const stored_pattern& a, const index_list& order) {
    const index_list places = inverse_of(order);
    const auto new_column = [&](std::int32_t entry) { return places[a.columns[entry]]; };
    sources.reserve(a.columns.size());
    for (const std::int32_t row : order) {
      for (std::int32_t e = a.offsets[row]; e < a.offsets[row + 1]; ++e) sources.push_back(e);
      std::ranges::stable_sort(sources.begin() + offsets.back(), sources.end(), {}, new_column);
      longest_row = std::max<extent>(longest_row, sources.count() - offsets.back());
      offsets.push_back(sources.count());
    }
    columns.resize(sources.size());
    std::ranges::transform(sources, columns.begin(), new_column);
  }

  /// Where each entry was.
  index_list sources;
  extent longest_row = 0;
};

operator_ref make_reordered(executor& exec, const preconditioner_entry& entry, const csr_ref& a,
                            ordering chosen, const preconditioner_options& options) {
  const stored_pattern given = read_stored_pattern(exec, a);
  const index_list order = order_for(given, chosen);
  const reordered_pattern b(given, order);
  const device_array offsets = device_copy(exec, b.offsets);
  const device_array columns = device_copy(exec, b.columns);
  device_array sources = device_copy(exec, b.sources);
  device_array values(exec, a.values.type, a.entries);
  permute(exec, sources, {}, a.values, values.ref());

  const operator_ref factors =
      entry.make(exec,
                 {a.rows, a.cols, offsets.ref(), columns.ref(), values.ref(), index_base::zero,
                  a.entries, b.longest_row},
                 options);
  return with_reordered_values(permuted(exec, a.values.type, factors, {order}, {inverse_of(order)}),
                               std::move(sources), std::move(values));
}

}  // namespace

operator_ref make_preconditioner(executor& exec, std::string_view name, const csr_ref& a,
                                 const preconditioner_options& options) {
  const preconditioner_entry& entry = preconditioner_named(name);
  const ordering chosen =
      options.ordering.value_or(entry.is_complete ? ordering::minimum_degree : ordering::natural);
  if (!entry.is_factorization || chosen == ordering::natural || a.entries == 0)
    return entry.make(exec, a, options);
  return make_reordered(exec, entry, a, chosen, options);
}

}  // namespace clsolve::detail
