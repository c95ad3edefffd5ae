#include "blas/vector.hpp"
#include "core/fail.hpp"
#include "graph/moduli.hpp"
#include "methods/memory.hpp"
#include "methods/registry.hpp"
#include "operator/permuted.hpp"
#include "runtime/transfer.hpp"
#include "sparse/pattern.hpp"

#include <numeric>

namespace clsolve::detail {
namespace {

/// A matrix with its rows and columns reordered alike, and with each row sorted. With `only_lower`,
/// a Hermitian matrix is read from its lower triangle, and the result is a lower triangle too.
struct reordered_pattern : stored_pattern {
  reordered_pattern(const stored_pattern& a, const index_list& order, bool only_lower) {
    const index_list places = inverse_of(order);
    const auto for_each_entry = [&](const auto& take) {
      for (std::int32_t row = 0; row < order.count(); ++row) {
        for (std::int32_t e = a.offsets[row]; e < a.offsets[row + 1]; ++e) {
          if (only_lower && a.columns[e] > row) continue;
          const std::int32_t i = places[row];
          const std::int32_t j = places[a.columns[e]];
          const bool mirrored = only_lower && j > i;
          take(mirrored ? j : i, mirrored ? placed{i, conjugate_of_row(e)} : placed{j, e});
        }
      }
    };
    offsets = index_list::filled(order.count() + 1);
    for_each_entry([&](std::int32_t row, placed /*entry*/) { ++offsets[row + 1]; });
    longest_row = std::ranges::max(offsets);
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());

    list<placed> entries(to_size(offsets.back()));
    index_list next = offsets;
    for_each_entry([&](std::int32_t row, placed entry) { entries[next[row]++] = entry; });
    for (std::int32_t row = 0; row < order.count(); ++row)
      std::sort(entries.begin() + offsets[row], entries.begin() + offsets[row + 1]);
    for (const placed& entry : entries) {
      columns.push_back(entry.column);
      sources.push_back(entry.source);
    }
  }

  struct placed {
    std::int32_t column;
    std::int32_t source;
    friend auto operator<=>(const placed&, const placed&) = default;
  };

  /// Where each entry was, as `permute` takes it.
  index_list sources;
  extent longest_row = 0;
};

operator_ref make_reordered(executor& exec, const preconditioner_entry& entry, const csr_ref& a,
                            ordering chosen, preconditioner_options options) {
  const element_type type = a.values.type;
  const stored_pattern given = read_stored_pattern(exec, a);
  // The order has to suit all the values that the pattern may get later.
  const index_list order =
      order_of_pattern({given.offsets, given.columns, entry.needs_hermitian}, chosen);
  const reordered_pattern b(given, order, entry.needs_hermitian);
  const extent entries = b.sources.count();
  if (options.memory_limit) {
    require(*options.memory_limit >= 0, "the memory limit cannot be negative");
    const extent matrix = entries * (2 * size_of(element_type::int32) + size_of(type));
    options.memory_limit =
        spend(*options.memory_limit, matrix + bytes_for_maps(type, a.rows), "the reordered matrix");
  }
  const device_array offsets = device_copy(exec, b.offsets);
  const device_array columns = device_copy(exec, b.columns);
  device_array sources = device_copy(exec, b.sources);
  device_array values(exec, type, entries);
  if (entries > 0) permute(exec, sources, {}, a.values, values.ref());

  const operator_ref factors = entry.make(exec,
                                          {a.rows, a.cols, offsets.ref(), columns.ref(),
                                           values.ref(), index_base::zero, entries, b.longest_row},
                                          options);
  return with_reordered_values(permuted(exec, type, factors, {order}, {inverse_of(order)}),
                               a.entries, std::move(sources), std::move(values));
}

}  // namespace

operator_ref make_preconditioner(executor& exec, std::string_view name, const csr_ref& a,
                                 const preconditioner_options& options) {
  const preconditioner_entry& entry = preconditioner_named(name);
  const ordering chosen = options.ordering.value_or(ordering::natural);
  if (!entry.takes_fill() || chosen == ordering::natural || a.entries == 0)
    return entry.make(exec, a, options);
  return make_reordered(exec, entry, a, chosen, options);
}

}  // namespace clsolve::detail
