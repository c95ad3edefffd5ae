#include "multigrid/coarse_patterns.hpp"

#include "sparse/spgemm.hpp"

namespace clsolve::detail {

// The products are formed for whole nodes, and then spread over their unknowns. Each rank forms its
// own rows of one, and gets those of its ghosts for the next.
std::optional<next_level> find_patterns(executor& exec, const csr_ref& a, const csr_ref& graph,
                                        const nodal_modes& fine, coarsening_plan plan) {
  auto& [p, numbering, coarse, most_entries, apart] = plan;
  const rank_group& ranks = fine.ranks();
  const halo fine_nodes = fine.unknowns.of_items();
  const extent size = coarse.size;
  const extent block = fine.nodes.size * size;
  const extent most_between = std::min(4 * a.entries + few_entries, max_index) / block;

  galerkin_halos halos;
  halos.p = add_ghost_rows(exec, p, fine_nodes, numbering, {fine.nodes.size, size});
  std::optional<plain_csr> ap =
      product_pattern(exec, fine_nodes.own_rows(exec, graph), p,
                      block == 1 ? row_order::for_a_product : row_order::sorted, most_between);
  if (ranks.any(!ap || p.entries > most_between) || !ap) return std::nullopt;
  halos.ap = add_ghost_rows(exec, *ap, fine_nodes, numbering, {fine.nodes.size, size});

  const halo coarse_nodes = numbering.close(exec);
  if (!ranks.is_alone()) coarse = node_map::uniform(numbering.count() * size, size);
  p.cols = ap->cols;
  plain_csr r = transposed_pattern(exec, p);
  std::optional<plain_csr> product =
      product_pattern(exec, coarse_nodes.own_rows(exec, r), *ap, row_order::sorted,
                      std::min(most_entries, max_index) / (size * (apart ? 1 : size)));
  if (ranks.any(!product) || !product) return std::nullopt;
  halos.coarse = add_ghost_rows(exec, *product, coarse_nodes, numbering, {size, size});

  galerkin_patterns patterns{expanded(exec, std::move(p), fine.nodes, coarse),
                             expanded(exec, std::move(r), coarse, fine.nodes),
                             expanded(exec, std::move(*ap), fine.nodes, coarse),
                             apart ? expanded_diagonally(exec, *product, size)
                                   : expanded(exec, std::move(*product), coarse, coarse)};
  return next_level{
      std::move(patterns),
      std::move(halos),
      {.nodes = std::move(coarse), .count = fine.count, .unknowns = coarse_nodes.widened(size)}};
}

}  // namespace clsolve::detail
