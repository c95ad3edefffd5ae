#include "multigrid/aggregation.hpp"

#include "sparse/scan.hpp"

namespace clsolve::detail {
namespace {

/// The most aggregates that a node's value is interpolated from.
constexpr int most_reach = 12;
/// Aggregates with fewer nodes than this lie along lines.
constexpr extent small_aggregate = 5;

program_key aggregates_key() { return {families::aggregates, element_type::float32}; }

}  // namespace

template <class... More>
void aggregation::on_nodes(std::string_view kernel, const More&... more) const {
  launch_by_row(exec_, aggregates_key(), kernel, graph_, graph_.rows, more...);
}

aggregation::aggregation(executor& exec, const csr_ref& a, const csr_ref& graph, cl_mem pivots,
                         const nodal_modes& modes, double threshold)
    : exec_(exec),
      modes_(modes),
      // The norm of a block has no sign to tell a weak connection by, and varies less.
      threshold_(modes.is_scalar() ? threshold : threshold / 2),
      graph_(exec, graph),
      grades_(exec, element_type::int32, ceil_div(graph_.entries, 4)),
      aggregates_(exec, element_type::int32, a.rows) {
  grade_connections(a, pivots);
  gather(false);
}

void aggregation::gather(bool large) {
  const scratch owners(exec_, element_type::int32, graph_.rows);
  const scratch joined(exec_, element_type::int32, graph_.rows);
  on_nodes("free_nodes", grades_.memory(), owners.memory());
  choose_roots(owners.memory(), large);
  on_nodes("join_aggregates", grades_.memory(), owners.memory(), joined.memory());
  on_nodes("join_aggregates", grades_.memory(), joined.memory(), owners.memory());
  number_aggregates(owners.memory());
}

void aggregation::grade_connections(const csr_ref& a, cl_mem pivots) {
  const program_key key(families::multigrid, a.values.type);
  const extent own = modes_.own_nodes();
  if (!modes_.is_scalar()) {
    graph_.borrow_values(exec_, key.scalar);
    launch_by_row(exec_, key, "weigh_nodes", a, plain(graph_), own, modes_.nodes.arrays(),
                  modes_.nodes.size, pivots);
  }
  cl_mem signs = modes_.is_scalar() ? pivots : nullptr;
  cl_mem mode = modes_.only_mode();
  const scratch strongest(exec_, real_type(key.scalar), graph_.rows);
  launch_by_row(exec_, key, "find_strongest", graph_, own, signs, mode, strongest.memory());
  modes_.unknowns.of_items().share(exec_, strongest.ref());
  if (own < graph_.rows) clear(exec_, patterns_key(), grades_.ref());
  const row_teams teams(exec_, families::multigrid, graph_);
  launch(exec_, key, "grade_connections", {teams.groups},
         {plain(graph_), own, teams.team, signs, mode, strongest.memory(),
          argument(key.scalar, threshold_), grades_.memory()});
  graph_.drop_values();
}

void aggregation::choose_roots(cl_mem owners, bool large) const {
  if (exec_.target(element_type::float32).cpu())
    return launch(exec_, aggregates_key(), "choose_roots", {},
                  {plain(graph_), modes_.own_nodes(), grades_.memory(), large, owners});
  choose_roots_at_random(owners, 1);
  // Random roots leave gaps. Those that are wide enough become aggregates too.
  if (!large)
    choose_roots_at_random(
        owners, std::max<extent>(3, graph_.entries / std::max<extent>(graph_.rows, 1) / 2));
}

void aggregation::choose_roots_at_random(cl_mem owners, extent least_neighbours) const {
  constexpr int passes_for_a_read = 4;
  const scratch keys(exec_, element_type::uint32, graph_.rows);
  const scratch nearby(exec_, element_type::uint32, graph_.rows);
  const scratch last_open(exec_, element_type::int32, 1);
  clear(exec_, patterns_key(), last_open.ref());
  on_nodes("name_candidates", grades_.memory(), owners, least_neighbours, keys.memory());
  for (int pass = 1;; ++pass) {
    on_nodes("spread_keys", grades_.memory(), owners, keys.memory(), nearby.memory());
    on_nodes("decide_roots", grades_.memory(), nearby.memory(), keys.memory(), pass,
             last_open.memory());
    if (pass % passes_for_a_read == 0 && download<std::int32_t>(exec_, last_open.ref())[0] < pass)
      break;
  }
  on_nodes("surround_roots", grades_.memory(), keys.memory(), owners);
}

void aggregation::number_aggregates(cl_mem owners) {
  const extent nodes = graph_.rows;
  const scratch numbers(exec_, element_type::int32, nodes + 1);
  launch_loop(exec_, aggregates_key(), "flag_roots", nodes, {nodes, owners, numbers.memory()});
  scan(exec_, patterns_key(), numbers.ref());
  launch_loop(exec_, aggregates_key(), "number_aggregates", nodes,
              {nodes, modes_.nodes.arrays(), modes_.nodes.size, owners, numbers.memory(),
               aggregates_.memory()});
  numbering_ = {modes_.ranks(),
                download<std::int32_t>(exec_, row_range(numbers.ref(), nodes, 1))[0]};
  total_ = modes_.ranks().total(numbering_.own());
  number_those_of_ghosts();
}

void aggregation::number_those_of_ghosts() {
  const halo& unknowns = modes_.unknowns;
  index_list theirs = unknowns.fetch(exec_, aggregates_.ref());
  for (extent g = 0; g < theirs.count(); ++g)
    if (theirs[g] >= 0) theirs[g] = numbering_.number_of({unknowns.origin_of(g).rank, theirs[g]});
  upload(exec_, theirs.data(), unknowns.ghost_part(aggregates_.ref()));
}

plain_csr aggregation::prolongator_pattern(bool smoothed) const {
  // Weaker connections would only widen the coarse rows, which small aggregates make many.
  const extent own = modes_.own_nodes();
  const double share = modes_.ranks().total(own) < small_aggregate * total_ ? 0.5 : threshold_;
  const auto least = static_cast<extent>(1 + share * (top_grade - 1));
  plain_csr p(exec_, own, numbering_.count());
  const scratch lists(exec_, element_type::int32, graph_.entries);
  launch_by_row(exec_, aggregates_key(), "list_aggregates", graph_, own, modes_.nodes.arrays(),
                modes_.nodes.size, grades_.memory(), least, smoothed ? most_reach : 1,
                aggregates_.memory(), lists.memory(), p.offsets.memory);
  p.place_rows(exec_);
  launch_by_row(exec_, aggregates_key(), "gather_lists", graph_, own, lists.memory(),
                p.offsets.memory, p.columns.memory);
  return p;
}

}  // namespace clsolve::detail
