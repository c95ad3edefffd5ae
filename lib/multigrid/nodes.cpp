#include "multigrid/nodes.hpp"

#include "core/fail.hpp"
#include "core/list.hpp"
#include "sparse/bsr.hpp"
#include "sparse/scan.hpp"
#include "sparse/spgemm.hpp"

#include <algorithm>

namespace clsolve::detail {
namespace {

/// A node of high-order elements may hold several fields of each component. So this is the
/// commonest size, unless a tenth of the nodes have one that divides it.
extent usual_size(const index_list& counts, extent nodes) {
  const extent commonest = std::ranges::max_element(counts) - counts.begin();
  extent size = 1;
  while (size < commonest && (commonest % size != 0 || 10 * extent{counts[size]} < nodes)) ++size;
  return size;
}

plain_csr required(std::optional<plain_csr> pattern) {
  if (!pattern) fail(error_code::unsupported, "a level is limited to {} entries", max_index);
  return std::move(*pattern);
}

}  // namespace

plain_csr one_in_each_row(executor& exec, extent rows, extent cols) {
  plain_csr a(exec, rows, cols);
  a.entries = rows;
  a.longest_row = 1;
  return a;
}

node_map nodes_led_by(executor& exec, const matrix_ref& leaders) {
  const extent n = leaders.rows;
  const scratch numbers(exec, element_type::int32, n + 1);
  launch_loop(exec, nodes_key(), "flag_leaders", n, {n, leaders.memory, numbers.memory()});
  scan(exec, patterns_key(), numbers.ref());
  node_map made{n, download<std::int32_t>(exec, row_range(numbers.ref(), n, 1))[0]};
  if (made.count > n - n / 4) return node_map::uniform(n, 1);

  made.owners = {exec, element_type::int32, n};
  plain_csr to_nodes = one_in_each_row(exec, n, made.count);
  to_nodes.columns = made.owners.ref();
  launch_loop(exec, nodes_key(), "number_nodes", n,
              {n, leaders.memory, numbers.memory(), to_nodes.offsets.memory, made.owners});
  const plain_csr members = transposed_pattern(exec, to_nodes);
  const scratch sizes(exec, element_type::int32, largest_node + 1);
  clear(exec, patterns_key(), sizes.ref());
  launch_loop(exec, nodes_key(), "count_sizes", made.count,
              {made.count, members.offsets.memory, largest_node, sizes.memory()});
  const index_list counts = download<std::int32_t>(exec, sizes.ref());
  made.size = made.run = usual_size(counts, made.count);
  if (made.size == 1 || made.size > largest_block || counts.back() > 0)
    return node_map::uniform(n, 1);
  for (extent size = 1; size <= largest_node; ++size)
    if (counts[size] > 0) made.run = std::gcd(made.run, size);
  made.starts = kept_copy(exec, members.offsets);
  made.members = kept_copy(exec, members.columns);
  return made;
}

node_map nodes_of_equal_rows(executor& exec, const csr_ref& a) {
  const scratch leaders(exec, element_type::int32, a.rows);
  launch_by_row(exec, nodes_key(), "find_leaders", a, a.rows, leaders.memory());
  return nodes_led_by(exec, leaders.ref());
}

node_map nodes_like(executor& exec, const node_map& usual, const matrix_ref& starts,
                    extent unknowns) {
  if (usual.is_uniform()) return node_map::uniform(unknowns, usual.size);
  node_map made{unknowns,
                starts.rows - 1,
                usual.size,
                usual.run,
                kept_copy(exec, starts),
                {exec, element_type::int32, unknowns},
                {exec, element_type::int32, unknowns}};
  launch_loop(exec, nodes_key(), "list_members", made.count, {made.count, made.arrays()});
  return made;
}

row_bundles bundles_of(executor& exec, const node_map& nodes) {
  const extent height = bundle_height(nodes.size);
  row_bundles made{nodes.unknowns / height, height};
  if (nodes.is_uniform() || height == 1) return made;
  const scratch numbers(exec, element_type::int32, nodes.count + 1);
  const auto run = [&] {
    launch_loop(exec, nodes_key(), "bundle_nodes", nodes.count,
                {nodes.count, nodes.arrays(), nodes.size, height, numbers.memory(), made.members});
  };
  run();
  made.count = measure_rows(exec, numbers.ref()).total;
  scan(exec, patterns_key(), numbers.ref());
  made.members = {exec, element_type::int32, made.count * height};
  run();
  return made;
}

plain_csr graph_of_nodes(executor& exec, const csr_ref& a, const node_map& nodes) {
  if (nodes.is_uniform())
    return nodes.size == 1 ? plain_csr(exec, a) : block_pattern(exec, a, nodes.size);
  const csr_ref members{nodes.count,      a.rows, nodes.starts.ref(), nodes.members.ref(), {},
                        index_base::zero, a.rows, largest_node};
  const plain_csr by_nodes = required(
      product_pattern(exec, a, transposed_pattern(exec, members), row_order::for_a_product));
  return required(product_pattern(exec, members, by_nodes, row_order::sorted));
}

plain_csr expanded(executor& exec, plain_csr g, const node_map& down, const node_map& across) {
  if (down.is_uniform() && across.is_uniform())
    return expanded(exec, std::move(g), down.size, across.size);
  std::optional<plain_csr> full(std::in_place, exec, down.unknowns, across.unknowns);
  const auto run = [&] {
    launch_loop(exec, nodes_key(), "spread_blocks", down.unknowns + g.entries * down.size,
                {plain(g), down.unknowns, down.arrays(), down.size, across.arrays(), across.size,
                 full->offsets.memory, full->columns.memory});
  };
  run();
  if (full->place_rows(exec))
    run();
  else
    full.reset();
  return required(std::move(full));
}

plain_csr expanded_diagonally(executor& exec, const csr_ref& g, extent size) {
  plain_csr full(exec, g.rows * size, g.cols * size);
  full.entries = g.entries * size;
  full.longest_row = g.longest_row;
  full.borrow_columns(exec);
  launch_by_row(exec, nodes_key(), "spread_diagonals", g, g.rows, size, full.offsets.memory,
                full.columns.memory);
  return full;
}

}  // namespace clsolve::detail
