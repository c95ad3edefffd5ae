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
  made.modes = {nodes_like(exec, fine.nodes, unknowns.offsets, rows), fine.count, fine.has_values};
  if (!fine.has_values) return;
  made.modes.values = {exec, real_type(type), rows * fine.count};
  launch_loop(exec, {families::transfers, type}, "gather_modes", rows,
              {rows, fine.count, made.sources, fine.values, made.modes.values});
}

/// From the counts of the kept nodes before each.
ghost_numbering number_kept(executor& exec, const halo& nodes, const matrix_ref& numbers) {
  const extent own = numbers.rows - 1 - nodes.ghosts();
  const index_list here = download<std::int32_t>(exec, row_range(numbers, own, nodes.ghosts() + 1));
  const index_list there = nodes.fetch(exec, numbers);
  ghost_numbering made(nodes.ranks(), here[0]);
  for (extent g = 0; g < there.count(); ++g)
    if (here[g + 1] > here[g]) made.number_of({nodes.origin_of(g).rank, there[g]});
  return made;
}

}  // namespace

std::optional<vertex_level> find_vertices(executor& exec, const csr_ref& a, const csr_ref& graph,
                                          const nodal_modes& modes) {
  const rank_group& ranks = modes.ranks();
  const halo ghosts = modes.unknowns.of_items();
  const csr_ref own = ghosts.own_rows(exec, graph);
  const extent nodes = ranks.total(own.rows);
  if (ranks.total(own.entries) <= short_row_of_nodes * nodes ||
      ranks.total(found_in_sample(exec, nodes_key(), "sample_covers", own)) <= 0)
    return std::nullopt;
  const auto on_nodes = [&](std::string_view kernel, const auto&... more) {
    launch_by_row(exec, nodes_key(), kernel, own, own.rows, more...);
  };
  const scratch covers(exec, element_type::int32, ceil_div(own.entries, 4));
  const scratch is_covered(exec, element_type::int32, graph.rows);
  const scratch numbers(exec, element_type::int32, graph.rows + 1);
  on_nodes("mark_covers", covers.memory(), is_covered.memory());
  ghosts.share(exec, is_covered.ref());
  clear(exec, patterns_key(), numbers.ref());
  on_nodes("flag_kept", modes.nodes.arrays(), modes.nodes.size, covers.memory(),
           is_covered.memory(), numbers.memory());
  ghosts.share(exec, numbers.ref());
  scan(exec, patterns_key(), numbers.ref());
  ghost_numbering numbering = number_kept(exec, ghosts, numbers.ref());
  if (2 * ranks.total(numbering.own()) > nodes) return std::nullopt;

  // In a hierarchical basis, the vertices' functions are the linear ones as they stand.
  const element_type type = a.values.type;
  const bool is_hierarchical =
      !modes.are_given &&
      ranks.total(found_in_sample(exec, {families::transfers, type}, "sample_bases",
                                  modes.unknowns.own_rows(exec, a), modes.nodes.arrays(),
                                  modes.nodes.size, numbers.memory())) > 0;
  const extent kept = numbering.count();
  vertex_level made{{exec, own.rows, kept}, std::move(numbering), {}, {}};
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
