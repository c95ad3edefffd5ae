#include "multigrid/modes.hpp"

#include "core/fail.hpp"
#include "core/list.hpp"
#include "sparse/bsr.hpp"

namespace clsolve::detail {
namespace {

/// A dense matrix on the host, row after row.
struct row_table {
  explicit row_table(const host_matrix<double>& from)
      : rows(from.rows()), cols(from.cols()), values(to_size(rows * cols)) {
    from.for_each([&](extent i, extent j, double value) { at(i, j) = value; });
  }

  double& at(extent i, extent j) { return values[i * cols + j]; }
  std::span<const double> row(extent i) const { return values.range(i * cols, (i + 1) * cols); }

  extent rows;
  extent cols;
  list<double> values;
};

/// The most consecutive rows, up to a block's, that are always at one place.
extent unknowns_at_a_place(const row_table& places) {
  extent size = 0;
  for (extent i = 1; i <= places.rows; ++i)
    if (i == places.rows || !std::ranges::equal(places.row(i), places.row(i - 1)))
      size = std::gcd(size, i);
  return size <= largest_block ? size : 1;
}

/// The first row that is at the same place as each. Too many for a node each stay by themselves.
index_list first_at_each_place(const row_table& places) {
  list<std::pair<std::array<double, 3>, std::int32_t>> sorted(to_size(places.rows));
  for (std::int32_t i = 0; i < places.rows; ++i) {
    std::ranges::copy(places.row(i), sorted[i].first.begin());
    sorted[i].second = i;
  }
  std::ranges::sort(sorted);
  auto leaders = index_list::filled(places.rows);
  for (extent first = 0, end = 0; first < places.rows; first = end) {
    while (end < places.rows && sorted[end].first == sorted[first].first) ++end;
    for (extent k = first; k < end; ++k)
      leaders[sorted[k].second] = sorted[end - first < largest_node ? first : k].second;
  }
  return leaders;
}

node_map nodes_by_pattern(executor& exec, const csr_ref& a) {
  // A node of two unknowns has longer rows than this, even in a plane.
  constexpr extent short_row = 10;
  const int size = find_block_size(exec, a);
  if (size > 1 || a.entries < short_row * a.rows) return node_map::uniform(a.rows, size);
  return nodes_of_equal_rows(exec, a);
}

/// Moves the centre to the origin, and returns the largest coordinate then.
double centre(row_table& places, const rank_group& ranks = {}) {
  const auto count = static_cast<double>(ranks.total(places.rows));
  double radius = 0;
  for (extent j = 0; j < places.cols; ++j) {
    double mean = 0;
    for (extent i = 0; i < places.rows; ++i) mean += places.at(i, j) / count;
    mean = ranks.totals({mean})[0];
    for (extent i = 0; i < places.rows; ++i)
      radius = std::max(radius, std::abs(places.at(i, j) -= mean));
  }
  radius = ranks.largest(radius);
  return radius > 0 ? radius : 1;
}

device_array in_units_of(executor& exec, element_type type, list<double> values, double unit) {
  for (double& value : values) value /= unit;
  return device_copy(exec, type, values);
}

/// For a place for each node, whose unknowns are either consecutive or a component apart.
node_map nodes_at(executor& exec, const csr_ref& a, row_table places) {
  const element_type type = a.values.type;
  const extent size = a.rows / places.rows;
  const double radius = centre(places);
  if (found_in_sample(exec, {families::transfers, type}, "sample_layouts", a, places.rows, size,
                      in_units_of(exec, type, std::move(places.values), radius), places.cols) <= 0)
    return node_map::uniform(a.rows, size);
  index_list leaders = counting_up(static_cast<std::int32_t>(a.rows));
  for (std::int32_t& i : leaders) i %= static_cast<std::int32_t>(places.rows);
  return nodes_led_by(exec, device_copy(exec, leaders).ref());
}

node_map nodes_by_places(executor& exec, const csr_ref& a, const row_table& places) {
  if (places.rows < a.rows) return nodes_at(exec, a, places);
  const extent size = unknowns_at_a_place(places);
  return size > 1 ? node_map::uniform(a.rows, size)
                  : nodes_led_by(exec, device_copy(exec, first_at_each_place(places)).ref());
}

/// Across ranks the nodes are all of one size, and so may not be those that places imply.
void check_nodes_fit(const row_table& places, extent size, const rank_group& ranks) {
  const index_list leaders = first_at_each_place(places);
  extent repeated = 0;
  bool fits = size > 1;
  for (extent i = 0; i < places.rows; ++i) {
    repeated += leaders[i] != i ? 1 : 0;
    fits = fits && std::ranges::equal(places.row(i), places.row(i - i % size));
  }
  require(ranks.total(3 * repeated - places.rows) < 0 || !ranks.any(!fits && places.rows > 0),
          "the coordinates imply nodes that differ in size, or whose unknowns are not consecutive. "
          "On several ranks, give near-null vectors instead, or for a scalar problem neither");
}

/// Each column gets a largest magnitude of 1, so that its squares are in range.
void take_given(executor& exec, element_type type, row_table modes, nodal_modes& made) {
  for (extent j = 0; j < modes.cols; ++j) {
    double largest = 0;
    for (extent i = 0; i < modes.rows; ++i) largest = std::max(largest, std::abs(modes.at(i, j)));
    largest = made.ranks().largest(largest);
    for (extent i = 0; i < modes.rows && largest > 0; ++i) modes.at(i, j) /= largest;
  }
  made.count = modes.cols;
  made.are_given = true;
  if (!made.is_scalar() || made.ranks().any(std::ranges::count(modes.values, 1.0) < modes.rows))
    made.take_values(exec, device_copy(exec, type, modes.values));
}

/// The constants, and with `places` the rotations about the body's centre. None is larger than 1.
void make_rigid(executor& exec, const csr_ref& a, std::optional<row_table> places,
                nodal_modes& made) {
  const element_type type = a.values.type;
  const node_map& nodes = made.nodes;
  const extent dimensions = places ? places->cols : 0;
  const extent turns = dimensions * (dimensions - 1) / 2;
  const bool has_angles = nodes.size == dimensions + turns;
  const double unit = std::max(places ? centre(*places, made.ranks()) : 1, has_angles ? 1.0 : 0.0);
  const extent place_count = std::max<extent>(places ? places->rows : a.rows, 1);
  made.count = nodes.size + (has_angles ? 0 : turns);
  device_array values(exec, real_type(type), a.rows * made.count);
  const program_key key(families::transfers, type);
  const scratch guesses(exec, element_type::int32, a.rows);
  const auto on_rows = [&](std::string_view kernel, const auto&... more) {
    launch_by_row(exec, key, kernel, a, a.rows, nodes.arrays(), nodes.size, more...);
  };
  on_rows("guess_components", guesses.memory());
  if (!nodes.is_uniform()) {
    const scratch others(exec, element_type::int32, a.rows);
    on_rows("vote_on_components", guesses.memory(), others.memory());
    on_rows("vote_on_components", others.memory(), guesses.memory());
  }
  launch_loop(exec, key, "make_modes", a.rows,
              {a.rows, guesses.memory(),
               places ? in_units_of(exec, type, places->values, unit) : device_array(), dimensions,
               nodes.is_uniform() ? a.rows / place_count : 1, place_count, argument(type, 1 / unit),
               made.count, values});
  made.take_values(exec, std::move(values));
}

edge_space edges_from(executor& exec, element_type type, const host_matrix<double>& gradient,
                      row_table places) {
  std::vector<triplet<double>> entries;
  double largest = 0;
  gradient.for_each([&](extent i, extent j, double value) {
    if (value != 0)
      entries.push_back({static_cast<std::int32_t>(i), static_cast<std::int32_t>(j), value});
    largest = std::max(largest, std::abs(value));
  });
  const auto g = host_matrix<double>::sparse(gradient.rows(), gradient.cols(), entries);
  const double radius = centre(places);
  return {g.cols(),
          places.cols,
          device_copy(exec, g.offsets()),
          device_copy(exec, g.columns()),
          in_units_of(exec, type, g.values(), largest),
          in_units_of(exec, type, places.values, radius)};
}

}  // namespace

nodal_modes modes_for(executor& exec, const csr_ref& a, const amg_options& options,
                      const halo& unknowns) {
  const element_type type = a.values.type;
  std::optional<row_table> places;
  if (options.coordinates) places.emplace(*options.coordinates);
  nodal_modes made{.nodes = node_map::uniform(a.rows, options.block_size.value_or(1)),
                   .unknowns = unknowns};
  if (options.gradient && places) {
    made.edges = edges_from(exec, type, *options.gradient, std::move(*places));
    return made;
  }
  if (!options.block_size)
    made.nodes = places ? nodes_by_places(exec, a, *places) : nodes_by_pattern(exec, a);
  if (places && !options.near_null && !made.ranks().is_alone() &&
      !made.ranks().any(places->rows != a.rows - unknowns.ghosts()))
    check_nodes_fit(*places, made.nodes.size, made.ranks());
  if (places && made.nodes.size < places->cols) places.reset();
  if (options.near_null) {
    take_given(exec, type, row_table(*options.near_null), made);
  } else if (made.nodes.size > 1) {
    make_rigid(exec, unknowns.own_rows(exec, a), std::move(places), made);
  }
  return made;
}

}  // namespace clsolve::detail
