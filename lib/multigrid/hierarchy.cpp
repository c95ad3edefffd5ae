#include "multigrid/hierarchy.hpp"

#include "core/fail.hpp"
#include "multigrid/aggregation.hpp"
#include "multigrid/coarse_patterns.hpp"
#include "multigrid/outside_solver.hpp"
#include "multigrid/vertices.hpp"

#include <numbers>
#include <numeric>

namespace clsolve::detail {
namespace {

/// A coarse level may have this share of the rows before it, and all levels this many times the
/// entries of the first.
constexpr double slowest_coarsening = 0.8;
constexpr extent most_complexity = 4;

/// Small aggregates with many neighbours, as a volume has, give a coarse matrix that is half as
/// large as the fine one. Larger ones then save more time than the iterations that they add.
bool makes_crowded_rows(const csr_ref& p, const aggregation& groups, const rank_group& ranks) {
  const extent nodes = ranks.total(p.rows);
  return ranks.total(p.entries) > 3 * nodes && nodes < 12 * groups.total();
}

/// Adds levels to a list, one by one.
class builder {
 public:
  builder(executor& exec, std::deque<level>& levels, const level_options& options, plain_csr a,
          std::shared_ptr<const nodal_modes> modes)
      : exec_(exec),
        levels_(levels),
        options_(options),
        type_(a.values.type),
        ranks_(modes->ranks()) {
    level& first = add_level(a, std::move(modes));
    entries_left_ = (most_complexity - 1) * own_entries_;
    first.grounded = {exec, element_type::int32, 1};
    last_ = take_first_values(exec, first, std::move(a));
    // Equations that were each multiplied by a factor would otherwise be taken for convection.
    first.normalised = ranks_.total(in_sample("compare_scalings", last_.pivots)) > 0;
    if (first.normalised) normalise(exec, first, last_);
    const std::int32_t convection = in_sample("weigh_convection", last_.pivots);
    is_convective_ = ranks_.total(convection >> 1) > 0;
    first.is_skew = ranks_.any((convection & 1) != 0);
  }

  const working_level& last() const { return last_; }

  /// Aggregates that stop at each rank's edge cannot make a level much smaller than the ranks are
  /// many.
  bool is_small() const {
    const level& l = levels_.back();
    return l.total_rows <= options_.coarsest_size ||
           (!ranks_.is_alone() && l.total_rows <= 2 * l.modes->nodes.size * ranks_.size());
  }

  /// Adds a level, or else says why not.
  std::optional<amg_ending> coarsen() {
    level& fine = levels_.back();
    if (is_small()) return amg_ending::solved_directly;
    auto found = choose_next(fine);
    if (const auto* ending = std::get_if<amg_ending>(&found)) return *ending;
    auto& [patterns, halos, modes] = std::get<next_level>(found);
    const level& coarse =
        add_level(patterns.coarse, std::make_shared<nodal_modes>(std::move(modes)));
    // The smoother has more to do above linear elements, and more again under cubics, which have
    // over ten unknowns for each at a vertex.
    if (fine.onto == coarsening::vertices)
      fine.more_sweeps = fine.total_rows > 10 * coarse.total_rows ? 2 : 1;
    fine.halos = std::move(halos);
    fine.prolongator = packed(patterns.p, fine, !fine.modes->edges);
    fine.restriction = packed(patterns.r, coarse, !fine.modes->edges);
    if (options_.may_refresh) fine.half_product = {exec_, patterns.ap, fine.bundles};
    last_ = take_coarse_values(exec_, fine, coarse, last_, std::move(patterns));
    if (!options_.may_refresh) fine.halos = {};
    return std::nullopt;
  }

  /// Returns whether the matrix is Hermitian.
  bool finish() {
    if (levels_.size() == 1 && !asymmetry_) note_asymmetry(nullptr);
    const std::size_t repeated = repeated_level();
    // Linear elements cost little beside high-order ones, and are the harder to solve.
    // Scaled equations and rows of the identity leave the eigenvalues real.
    if (!petrov_.value_or(asymmetry_ != 0))
      for (level& l : levels_) l.is_skew = false;
    if (repeated + 1 < levels_.size() && (is_convective_ || !levels_[repeated].is_skew))
      levels_[repeated].visits = repeated == 1 && options_.smoother != amg_smoother::ilu
                                     ? chebyshev_weights(3)
                                     : std::vector<double>{1, 1};
    return !levels_[0].normalised && asymmetry_ == 0;
  }

 private:
  std::variant<next_level, amg_ending> choose_next(level& fine) {
    const plain_csr graph = graph_of_nodes(exec_, last_.a, fine.modes->nodes);
    std::optional<next_level> on_mesh;
    if (levels_.size() == 1)
      on_mesh =
          fine.modes->edges ? fields_under(fine, *fine.modes->edges) : vertices_under(fine, graph);
    if (!on_mesh) return aggregate(fine, graph);
    note_asymmetry(nullptr);
    return std::move(*on_mesh);
  }

  std::optional<next_level> fields_under(level& fine, const edge_space& edges) const {
    const csr_ref& a = last_.a;
    require(found_in_sample(exec_, {families::transfers, type_}, "sample_edges", a,
                            plain(edges.pattern())) <= 0,
            "most edges share no vertex with those that the matrix couples them to, so the "
            "gradient's rows are not in the order of the unknowns");
    const extent fields = edges.dimensions + 1;
    std::optional<next_level> next =
        find_patterns(exec_, a, a, *fine.modes,
                      {{exec_, edges.pattern()},
                       {ranks_, edges.vertices},
                       node_map::uniform(fields * edges.vertices, fields),
                       entries_left_ + few_entries,
                       true});
    if (!next) return std::nullopt;
    fine.onto = coarsening::fields;
    fine.run = fields;
    next->modes = {node_map::uniform(fields * edges.vertices, 1)};
    return next;
  }

  std::optional<next_level> vertices_under(level& fine, const csr_ref& graph) {
    // Linear elements need more streamline diffusion than they would inherit.
    if (is_convective_) return std::nullopt;
    std::optional<vertex_level> found = find_vertices(exec_, last_.a, graph, *fine.modes);
    if (!found) return std::nullopt;
    std::optional<next_level> next =
        find_patterns(exec_, last_.a, graph, *fine.modes,
                      {std::move(found->pattern), std::move(found->numbering),
                       std::move(found->modes.nodes), most_entries()});
    if (!next) return std::nullopt;
    if (found->modes.has_values) next->modes.take_values(exec_, std::move(found->modes.values));
    fine.onto = coarsening::vertices;
    fine.links = std::move(found->sources);
    fine.run = next->modes.nodes.run;
    if (fine.has_scaled_pivots()) {
      last_ = take_first_values(exec_, fine, std::move(last_.a));
      if (fine.factors) fine.factors->refresh(matrix_for_factors(exec_, last_).values);
    }
    return next;
  }

  /// Gives a level its aggregates, and finds the patterns that follow from them.
  std::variant<next_level, amg_ending> aggregate(level& fine, const csr_ref& graph) {
    const csr_ref& a = last_.a;
    const nodal_modes& modes = *fine.modes;
    const bool is_first = !petrov_;
    aggregation groups(exec_, a, graph, last_.pivots, modes, threshold());
    if (groups.total() == 0) return amg_ending::no_strong_connections;
    plain_csr p = groups.prolongator_pattern(true);
    if (is_first && makes_crowded_rows(p, groups, ranks_)) {
      groups.gather(true);
      p = groups.prolongator_pattern(true);
    }
    if (static_cast<double>(groups.total() * modes.count) >
        slowest_coarsening * static_cast<double>(fine.total_rows))
      return amg_ending::stalled;
    const auto with = [&](plain_csr pattern) {
      const ghost_numbering& numbering = groups.numbering();
      return find_patterns(
          exec_, a, graph, modes,
          {std::move(pattern), numbering,
           node_map::uniform(numbering.own() * modes.count, modes.count), most_entries()});
    };
    std::optional<next_level> next = with(std::move(p));
    if (!next) next = with(groups.prolongator_pattern(false));
    if (!next) return amg_ending::stalled;

    fine.links = kept_copy(exec_, groups.of_unknowns());
    fine.run = modes.count;
    if (is_first) petrov_ = asymmetry_ != 0 && (note_asymmetry(fine.links.ref().memory) & 1) != 0;
    fine.petrov = petrov_.value_or(false);
    if (modes.has_values) {
      const csr_ref r = next->modes.unknowns.own_rows(exec_, next->patterns.r);
      next->modes.take_values(exec_, coarse_modes(exec_, fine, r, type_));
    }
    return std::move(*next);
  }

  /// Where convection rules, aggregates should follow the flow. Otherwise coarse rows spread their
  /// weight over more entries, unless it lies upwind.
  double threshold() const {
    const double given = options_.strength_threshold;
    if (is_convective_) return (given + 1) / 2;
    return petrov_.value_or(true) ? given : given / 2;
  }

  extent most_entries() const {
    return std::min(own_entries_ + own_entries_ / 4, entries_left_) + few_entries;
  }

  /// A deep hierarchy loses accuracy on each level. Solving this one by several cycles regains most
  /// of that, and costs little. Its matrix is never rounded, since the later cycles would magnify
  /// the errors of the residuals between them.
  std::size_t repeated_level() const {
    if (levels_[0].onto == coarsening::vertices) return 1;
    return levels_[0].onto == coarsening::fields ? 3 : 2;
  }

  /// For a matrix with the rows of a level.
  packed_matrix packed(const csr_ref& a, const level& of, bool may_round) const {
    return {exec_, a, of.bundles, type_, options_.single_precision && may_round};
  }

  level& add_level(const csr_ref& a, std::shared_ptr<const nodal_modes> modes) {
    const csr_ref own = modes->unknowns.own_rows(exec_, a);
    own_entries_ = own.entries;
    entries_left_ -= own.entries;
    auto bundles = std::make_shared<row_bundles>(bundles_of(exec_, modes->nodes));
    level& made = levels_.emplace_back(std::move(modes), std::move(bundles),
                                       device_array(exec_, type_, a.rows));
    made.total_rows = ranks_.total(own.rows);
    made.total_entries = ranks_.total(own.entries);
    // Rounding would give the gradients of edge elements far more energy than they have.
    made.matrix = packed(a, made, !made.modes->edges && levels_.size() - 1 != repeated_level());
    return made;
  }

  /// Of this rank's own rows.
  template <class... More>
  std::int32_t in_sample(std::string_view kernel, const More&... more) const {
    return found_in_sample(exec_, {families::multigrid, type_}, kernel,
                           levels_.back().unknowns().own_rows(exec_, last_.a), more...);
  }

  /// Of the last level, as asymmetry.cl gives it.
  std::int32_t note_asymmetry(cl_mem aggregates) {
    // Bit 0 is never set without bit 1.
    const auto found = static_cast<std::int32_t>(
        ranks_.largest(in_sample("find_asymmetry", aggregates, last_.pivots)));
    if (levels_.size() == 1) asymmetry_ = found;
    return found;
  }

  executor& exec_;
  std::deque<level>& levels_;
  const level_options& options_;
  element_type type_;
  rank_group ranks_;
  working_level last_;
  /// This rank's entries in the last level, and those that it may still add.
  extent own_entries_ = 0;
  extent entries_left_ = 0;
  /// Of the first level, and of the first that has aggregates.
  std::optional<std::int32_t> asymmetry_;
  std::optional<bool> petrov_;
  bool is_convective_ = false;
};

double complexity_of(const std::vector<extent>& sizes) {
  if (sizes.empty() || sizes[0] == 0) return 1;
  return static_cast<double>(std::reduce(sizes.begin(), sizes.end())) /
         static_cast<double>(sizes[0]);
}

}  // namespace

std::vector<double> chebyshev_weights(int degree) {
  std::vector<double> weights;
  for (int k = degree; k > 0; --k)
    weights.push_back(std::pow(std::sin(std::numbers::pi * k / (2 * degree + 1)), -2));
  return weights;
}

hierarchy::hierarchy(executor& exec, plain_csr a, std::shared_ptr<const nodal_modes> modes,
                     const level_options& options, const smoother_maker& make_smoother) {
  const rank_group ranks = modes->ranks();
  builder made(exec, levels_, options, std::move(a), std::move(modes));
  std::optional<amg_ending> ending;
  while (!ending) {
    level& last = levels_.back();
    const csr_ref& matrix = made.last().a;
    if (made.is_small() && ranks.is_alone()) {
      last.inverse = {exec, matrix.values.type, matrix.rows * matrix.rows};
      invert(exec, last, made.last());
    } else if (options.smoother == amg_smoother::ilu) {
      last.factors = make_smoother(exec, matrix_for_factors(exec, made.last()));
    }
    if (options.memory_limit && bytes() > *options.memory_limit)
      fail(error_code::out_of_memory,
           "{} levels of multigrid take {} bytes, but the memory limit leaves {}", levels_.size(),
           bytes(), *options.memory_limit);
    ending = made.coarsen();
  }
  ending_ = *ending;
  hermitian_ = made.finish();
  // A level may have stalled only because its nodes have their neighbours on other ranks.
  if (!ranks.is_alone() && ending_ != amg_ending::no_strong_connections) {
    levels_.back().solver = outside_solver(exec, levels_.back(), made.last(), hermitian_);
    ending_ = amg_ending::solved_directly;
  }
  floating_ = hermitian_ && download<std::int32_t>(exec, levels_[0].grounded.ref())[0] == 0;
}

void hierarchy::refresh(executor& exec, plain_csr a) {
  working_level last = take_first_values(exec, levels_.front(), std::move(a));
  if (levels_.front().normalised) normalise(exec, levels_.front(), last);
  for (auto fine = levels_.begin();; ++fine) {
    if (fine->factors) fine->factors->refresh(matrix_for_factors(exec, last).values);
    if (!fine->inverse.ref().empty()) invert(exec, *fine, last);
    if (fine->solver) fine->solver = outside_solver(exec, *fine, last, hermitian_);
    const auto coarse = std::next(fine);
    if (coarse == levels_.end()) return;
    last = take_coarse_values(exec, *fine, *coarse, last,
                              {fine->prolongator.unpacked(exec), fine->restriction.unpacked(exec),
                               fine->half_product.unpacked(exec), coarse->matrix.unpacked(exec)});
  }
}

amg_hierarchy hierarchy::described() const {
  std::vector<extent> rows;
  std::vector<extent> entries;
  for (const level& l : levels_) {
    rows.push_back(l.total_rows);
    entries.push_back(l.total_entries);
  }
  return {std::move(rows), std::move(entries), static_cast<int>(levels_.front().modes->nodes.size),
          ending_};
}

extent hierarchy::bytes() const {
  return std::transform_reduce(levels_.begin(), levels_.end(), extent{0}, std::plus(),
                               std::mem_fn(&level::bytes));
}

}  // namespace clsolve::detail

namespace clsolve {

double amg_hierarchy::grid_complexity() const noexcept { return detail::complexity_of(rows_); }
double amg_hierarchy::operator_complexity() const noexcept {
  return detail::complexity_of(entries_);
}

std::string amg_hierarchy::message() const {
  std::string text =
      fmt::format("{} level{}, down to {} rows; operator complexity {:.2f}", levels(),
                  levels() == 1 ? "" : "s", rows_.back(), operator_complexity());
  if (block_size_ > 1) text += fmt::format("; {} unknowns to a node", block_size_);
  if (ending_ == amg_ending::solved_directly) return text;
  return fmt::format("{}; {} does not coarsen, because {}, so it is only smoothed", text,
                     levels() == 1 ? "the matrix" : "the last",
                     ending_ == amg_ending::stalled
                         ? "another level would be nearly as large"
                         : "its diagonal dominates or no other entry has the opposite sign");
}

}  // namespace clsolve
