#include "core/fail.hpp"
#include "core/list.hpp"
#include "multigrid/modes.hpp"
#include "sparse/bsr.hpp"

namespace clsolve::detail {
namespace {

constexpr extent most_modes = 12;

/// Returns whether any value is other than zero.
bool check_finite(const host_matrix<double>& table, std::string_view name) {
  require(std::ranges::all_of(table.values(), [](double v) { return std::isfinite(v); }),
          "there is a value that is NaN or infinite in the {}", name);
  return std::ranges::any_of(table.values(), [](double v) { return v != 0; });
}

void check_modes(const host_matrix<double>& given, extent rows, const rank_group& ranks) {
  require(given.rows() == rows && given.cols() >= 1 && given.cols() <= most_modes,
          "the near-null vectors are {} by {}, but they need {} rows and from 1 to {} columns",
          given.rows(), given.cols(), rows, most_modes);
  require(ranks.any(check_finite(given, "near-null vectors")),
          "the near-null vectors are all zero");
}

void check_places_of_nodes(const host_matrix<double>& given, std::optional<int> size, extent rows) {
  if (rows == 0 && given.rows() == 0) return;
  require(
      given.rows() > 0 && rows % given.rows() == 0 && rows / given.rows() <= largest_block,
      "the coordinates have {} rows, but they need one for each node or each of the {} unknowns. "
      "Nodes of several sizes need the latter, and edge elements need a gradient",
      given.rows(), rows);
  require(!size || given.rows() == rows || given.rows() * *size == rows,
          "the coordinates need a row for each of the {} nodes or each of the {} unknowns",
          rows / size.value_or(1), rows);
}

void check_gradient(const host_matrix<double>& g, const amg_options& options, extent rows) {
  require(g.rows() == rows,
          "the gradient is {} by {}, but it needs a row for each of the {} edges, and a column for "
          "each vertex",
          g.rows(), g.cols(), rows);
  require(options.coordinates && options.coordinates->rows() == g.cols(),
          "a gradient needs coordinates, with a row for each of its {} vertices", g.cols());
  require(!options.near_null && options.block_size.value_or(1) == 1,
          "a gradient goes with neither near-null vectors nor a block size");
  require(options.smoother != amg_smoother::ilu,
          "a gradient does not go with the smoother ilu, which is unstable on edge elements");
  require(check_finite(g, "gradient"), "the gradient is all zero");
  auto counts = index_list::filled(rows);
  auto firsts = list<double>::filled(rows);
  g.for_each([&](extent i, extent /*j*/, double value) {
    if (value == 0) return;
    if (++counts[i] == 1) firsts[i] = value;
    require(counts[i] == 1 || (counts[i] == 2 && std::abs(value / firsts[i] + 1) < 1e-4),
            "row {} of the gradient, counted from 0, is not the difference of two vertices; only "
            "edge elements of the lowest order are served",
            i);
  });
}

/// Ranks that differed in these would make different exchanges.
void check_for_ranks(const amg_options& o, const rank_group& ranks) {
  require(!o.gradient, "multigrid takes a gradient only on one rank");
  require(o.smoother != amg_smoother::ilu, "multigrid has the smoother ilu only on one rank");
  const auto columns_of = [](const std::optional<host_matrix<double>>& hint) {
    return hint ? static_cast<double>(hint->cols()) : 0;
  };
  const std::vector<double> own{columns_of(o.near_null), columns_of(o.coordinates),
                                static_cast<double>(o.sweeps), static_cast<double>(o.smoother),
                                static_cast<double>(o.coarsest_size)};
  require(ranks.maxima(own) == own,
          "every rank must give multigrid the same options and the same kinds of hints, even if it "
          "has no rows");
}

}  // namespace

void check_hints(const amg_options& options, extent rows, const rank_group& ranks) {
  if (!ranks.is_alone()) check_for_ranks(options, ranks);
  csr_ref shape;
  shape.rows = shape.cols = rows;
  if (options.block_size) check_block_size(*options.block_size, 1, shape);
  if (const auto& places = options.coordinates) {
    require(places->cols() == 2 || places->cols() == 3,
            "the coordinates have {} columns, but they need one for each of 2 or 3 dimensions",
            places->cols());
    check_finite(*places, "coordinates");
    if (!options.gradient) check_places_of_nodes(*places, options.block_size, rows);
  }
  if (options.gradient) check_gradient(*options.gradient, options, rows);
  if (options.near_null) check_modes(*options.near_null, rows, ranks);
}

}  // namespace clsolve::detail
