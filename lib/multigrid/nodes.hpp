#pragma once

#include "sparse/bundled_pattern.hpp"

namespace clsolve::detail {

/// No node is so large, and the work on one would grow as its square.
inline constexpr extent largest_node = 128;

/// The unknowns of each node of a level, as in node_map.cl.
struct node_map {
  static node_map uniform(extent unknowns, extent size) {
    return {unknowns, unknowns / size, size, size};
  }

  extent unknowns = 0;
  extent count = 0;
  /// The usual size of a node, and a number that divides the sizes of all.
  extent size = 1;
  extent run = 1;
  device_array starts = {};
  device_array members = {};
  device_array owners = {};

  bool is_uniform() const { return starts.ref().empty(); }
  /// With `size` after them, they are the parameters `NODES`.
  argument arrays() const { return {starts, members, owners}; }
  extent bytes() const { return bytes_of(starts) + bytes_of(members) + bytes_of(owners); }
};

inline program_key nodes_key() { return {families::nodes, element_type::float32}; }

/// A matrix with an entry in each row, which has no columns yet.
plain_csr one_in_each_row(executor& exec, extent rows, extent cols);

/// `leaders` has the first unknown of each one's node. If most nodes have one unknown or more than
/// a block can, or if any is huge, each unknown becomes a node. These wait.
node_map nodes_led_by(executor& exec, const matrix_ref& leaders);
/// The same for unknowns whose rows have nearly the same columns.
node_map nodes_of_equal_rows(executor& exec, const csr_ref& a);

/// For unknowns that are numbered node by node, from these `starts`. Only enqueues.
node_map nodes_like(executor& exec, const node_map& usual, const matrix_ref& starts,
                    extent unknowns);

/// Each node is one bundle or more. Waits.
row_bundles bundles_of(executor& exec, const node_map& nodes);

/// A's pattern with a sorted row for each node. Waits.
plain_csr graph_of_nodes(executor& exec, const csr_ref& a, const node_map& nodes);

/// Each entry of a pattern of nodes becomes a full block. Its rows stay sorted if the unknowns
/// `across` are numbered node by node. Waits.
plain_csr expanded(executor& exec, plain_csr g, const node_map& down, const node_map& across);
/// Each entry becomes the diagonal of a block. Only enqueues.
plain_csr expanded_diagonally(executor& exec, const csr_ref& g, extent size);

/// The word that a kernel leaves from a sample of the rows. Its parameters are `a`, the number of
/// samples, their spacing, `more`, and that word. Waits.
template <class... More>
std::int32_t found_in_sample(executor& exec, const program_key& key, std::string_view kernel,
                             const csr_ref& a, const More&... more) {
  const extent spacing = a.entries > 1 << 18 ? std::min<extent>(61, a.rows) : 1;
  const scratch found(exec, element_type::int32, 1);
  clear(exec, patterns_key(), found.ref());
  launch_by_row(exec, key, kernel, a, a.rows / spacing, spacing, more..., found.memory());
  return download<std::int32_t>(exec, found.ref())[0];
}

}  // namespace clsolve::detail
