#include "multigrid/vertices.hpp"

#include "sparse/scan.hpp"

namespace clsolve::detail {
namespace {

/// The middle of a hexahedron lies between eight vertices.
constexpr int most_vertices = 12;
/// Quadratic triangles have longer rows than this, on average.
constexpr extent short_row_of_nodes = 9;

/// The kept nodes' unknowns, and their modes.
void make_coarse_level(executor& exec, const nodal_modes& fine, cl_mem numbers, extent kept,
                       element_type type, vertex_level& made) {
  plain_csr nodes = one_in_each_row(exec, kept, fine.nodes.count);
  nodes.borrow_columns(exec);
  launch_loop(exec, nodes_key(), "list_kept", fine.nodes.count,
              {fine.nodes.count, numbers, nodes.offsets.memory, nodes.columns.memory});
  const plain_csr unknowns =
      expanded(exec, std::move(nodes), node_map::uniform(kept, 1), fine.nodes);
  const extent rows = unknowns.entries;
  made.sources = kept_copy(exec, unknowns.columns);
  made.modes = {nodes_like(exec, fine.nodes, unknowns.offsets, rows), fine.count};
  if (fine.values.ref().empty()) return;
  made.modes.values = {exec, real_type(type), rows * fine.count};
  launch_loop(exec, {families::transfers, type}, "gather_modes", rows,
              {rows, fine.count, made.sources, fine.values, made.modes.values});
}

}  // namespace

std::optional<vertex_level> find_vertices(executor& exec, const csr_ref& a, const csr_ref& graph,
                                          const nodal_modes& modes) {
  const extent nodes = graph.rows;
  if (graph.entries <= short_row_of_nodes * nodes ||
      found_in_sample(exec, nodes_key(), "sample_covers", graph) <= 0)
    return std::nullopt;
  const auto on_nodes = [&](std::string_view kernel, const auto&... more) {
    launch_by_row(exec, nodes_key(), kernel, graph, nodes, more...);
  };
  const scratch covers(exec, element_type::int32, ceil_div(graph.entries, 4));
  const scratch is_covered(exec, element_type::int32, nodes);
  const scratch numbers(exec, element_type::int32, nodes + 1);
  on_nodes("mark_covers", covers.memory(), is_covered.memory());
  on_nodes("flag_kept", modes.nodes.arrays(), modes.nodes.size, covers.memory(),
           is_covered.memory(), numbers.memory());
  scan(exec, patterns_key(), numbers.ref());
  const extent kept = download<std::int32_t>(exec, row_range(numbers.ref(), nodes, 1))[0];
  if (2 * kept > nodes) return std::nullopt;

  // In a hierarchical basis, the vertices' functions are the linear ones as they stand.
  const element_type type = a.values.type;
  const bool is_hierarchical =
      !modes.are_given &&
      found_in_sample(exec, {families::transfers, type}, "sample_bases", a, modes.nodes.arrays(),
                      modes.nodes.size, numbers.memory()) > 0;
  vertex_level made{.pattern = {exec, nodes, kept}, .sources = {}, .modes = {}};
  const auto list_vertices = [&] {
    on_nodes("list_vertices", covers.memory(), numbers.memory(),
             is_hierarchical ? 0 : most_vertices, made.pattern.offsets.memory,
             made.pattern.columns.memory);
  };
  list_vertices();
  made.pattern.place_rows(exec);
  list_vertices();
  make_coarse_level(exec, modes, numbers.memory(), kept, type, made);
  return made;
}

}  // namespace clsolve::detail
