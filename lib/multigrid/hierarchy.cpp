#include "multigrid/hierarchy.hpp"

#include "core/fail.hpp"
#include "multigrid/galerkin.hpp"
#include "sparse/spgemm.hpp"

#include <numeric>

namespace clsolve::detail {
namespace {

/// A coarse level may have this share of the rows before it, and all levels this many times the
/// entries of the first.
constexpr double slowest_coarsening = 0.8;
constexpr extent most_complexity = 4;
/// Matrices with so few entries cost nothing, however dense they are.
constexpr extent few_entries = 1 << 16;

/// Small aggregates with many neighbours, as a volume has, give a coarse matrix that is half as
/// large as the fine one. Larger ones then save more time than the iterations that they add.
bool makes_crowded_rows(const csr_ref& p) { return p.entries > 3 * p.rows && p.rows < 12 * p.cols; }

/// Gives nothing if the coarse matrix would be larger than the fine one. Smoothing does that on a
/// graph in which each node is near most others.
std::optional<galerkin_patterns> find_patterns(executor& exec, const csr_ref& a,
                                               const csr_ref& graph, const nodal_modes& modes,
                                               plain_csr p, extent most_entries) {
  // The products are formed for whole nodes, and then spread over their unknowns.
  const extent size = modes.node_size;
  const extent count = modes.count;
  const extent most_between = std::min(4 * a.entries + few_entries, max_index) / (size * count);
  std::optional<plain_csr> ap = product_pattern(
      exec, graph, p, modes.is_scalar() ? row_order::for_a_product : row_order::sorted,
      most_between);
  if (!ap || p.entries > most_between) return std::nullopt;
  plain_csr r = transposed_pattern(exec, p);
  std::optional<plain_csr> coarse = product_pattern(
      exec, r, *ap, row_order::sorted, std::min(most_entries, max_index) / (count * count));
  if (!coarse) return std::nullopt;
  return galerkin_patterns{expanded(exec, std::move(p), size, count),
                           expanded(exec, std::move(r), count, size),
                           expanded(exec, std::move(*ap), size, count),
                           expanded(exec, std::move(*coarse), count, count)};
}

nodal_modes coarse_modes(executor& exec, const level& fine, const csr_ref& r, element_type type) {
  const extent count = fine.modes.count;
  if (fine.modes.values.ref().empty()) return {};
  nodal_modes made{count, count, {exec, real_type(type), r.rows * count}};
  launch_by_row(exec, {families::multigrid, type}, "find_coarse_modes", r, r.rows / count, count,
                fine.aggregates, fine.modes.values, made.values);
  return made;
}

/// The word that a kernel of asymmetry.cl leaves. Waits.
template <class... More>
std::int32_t found_in_sample(executor& exec, std::string_view kernel, const csr_ref& a,
                             const More&... more) {
  const extent spacing = a.entries > 4 * few_entries ? std::min<extent>(61, a.rows) : 1;
  const scratch found(exec, element_type::int32, 1);
  clear(exec, patterns_key(), found.ref());
  launch_by_row(exec, {families::multigrid, a.values.type}, kernel, a, a.rows / spacing, spacing,
                more..., found.memory());
  return download<std::int32_t>(exec, found.ref())[0];
}

/// Adds levels to a list, one by one.
class builder {
 public:
  builder(executor& exec, std::deque<level>& levels, const amg_options& options, plain_csr a,
          nodal_modes modes)
      : exec_(exec), levels_(levels), options_(options), type_(a.values.type) {
    level& first = add_level(a, std::move(modes));
    first.grounded = {exec, element_type::int32, 1};
    last_ = take_first_values(exec, first, std::move(a));
    // Equations that were each multiplied by a factor would otherwise be taken for convection.
    first.normalised = found_in_sample(exec, "compare_scalings", last_.a, last_.pivots) > 0;
    if (first.normalised) normalise(exec, first, last_);
  }

  const working_level& last() const { return last_; }
  bool is_hermitian() { return !levels_[0].normalised && (asymmetry() & 2) == 0; }

  /// Adds a level, or else says why not.
  std::optional<amg_ending> coarsen() {
    level& fine = levels_.back();
    const csr_ref& a = last_.a;
    if (a.rows <= options_.coarsest_size) return amg_ending::solved_directly;
    auto found = aggregate(fine, a);
    if (const auto* ending = std::get_if<amg_ending>(&found)) return *ending;
    auto& patterns = std::get<galerkin_patterns>(found);
    fine.petrov = (asymmetry() & 1) != 0;
    fine.prolongator = packed(patterns.p);
    fine.restriction = packed(patterns.r);
    fine.half_product = {exec_, patterns.ap};
    const level& coarse = add_level(patterns.coarse, coarse_modes(exec_, fine, patterns.r, type_));
    last_ = take_coarse_values(exec_, fine, coarse, last_, std::move(patterns));
    return std::nullopt;
  }

 private:
  /// Gives a level its aggregates, and finds the patterns that follow from them.
  std::variant<galerkin_patterns, amg_ending> aggregate(level& fine, const csr_ref& a) const {
    aggregation groups(exec_, a, last_.pivots, fine.modes, threshold());
    if (groups.count() == 0) return amg_ending::no_strong_connections;
    plain_csr p = groups.prolongator_pattern(true);
    if (levels_.size() == 1 && makes_crowded_rows(p)) {
      groups.gather(true);
      p = groups.prolongator_pattern(true);
    }
    if (static_cast<double>(groups.count() * fine.modes.count) >
        slowest_coarsening * static_cast<double>(a.rows))
      return amg_ending::stalled;
    const extent most = std::min(a.entries + a.entries / 4, entries_left_) + few_entries;
    std::optional<galerkin_patterns> patterns =
        find_patterns(exec_, a, groups.graph(), fine.modes, std::move(p), most);
    if (!patterns)
      patterns = find_patterns(exec_, a, groups.graph(), fine.modes,
                               groups.prolongator_pattern(false), most);
    if (!patterns) return amg_ending::stalled;
    fine.aggregates = kept_copy(exec_, groups.of_unknowns());
    return std::move(*patterns);
  }

  /// Coarse rows spread their weight over more entries, unless it lies upwind.
  double threshold() const {
    return options_.strength_threshold / (levels_.size() == 1 || levels_[0].petrov ? 1 : 2);
  }

  packed_matrix packed(const csr_ref& a) const {
    return {exec_, a, type_, options_.single_precision};
  }

  level& add_level(const csr_ref& a, nodal_modes modes) {
    if (levels_.empty()) entries_left_ = most_complexity * a.entries;
    entries_left_ -= a.entries;
    const bool single = options_.single_precision && levels_.size() != twice_visited_level;
    return levels_.emplace_back(std::move(modes), device_array(exec_, type_, a.rows),
                                packed_matrix(exec_, a, type_, single));
  }

  /// It is first asked for while the first level is the last.
  std::int32_t asymmetry() {
    if (!asymmetry_)
      asymmetry_ =
          found_in_sample(exec_, "find_asymmetry", last_.a, levels_[0].aggregates, last_.pivots);
    return *asymmetry_;
  }

  executor& exec_;
  std::deque<level>& levels_;
  const amg_options& options_;
  element_type type_;
  working_level last_;
  extent entries_left_ = 0;
  std::optional<std::int32_t> asymmetry_;
};

double complexity_of(const std::vector<extent>& sizes) {
  if (sizes.empty() || sizes[0] == 0) return 1;
  return static_cast<double>(std::reduce(sizes.begin(), sizes.end())) /
         static_cast<double>(sizes[0]);
}

}  // namespace

hierarchy::hierarchy(executor& exec, plain_csr a, nodal_modes modes, const amg_options& options,
                     const smoother_maker& make_smoother) {
  builder made(exec, levels_, options, std::move(a), std::move(modes));
  std::optional<amg_ending> ending;
  while (!ending) {
    level& last = levels_.back();
    const csr_ref& matrix = made.last().a;
    if (matrix.rows <= options.coarsest_size) {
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
  hermitian_ = made.is_hermitian();
  floating_ = hermitian_ && download<std::int32_t>(exec, levels_[0].grounded.ref())[0] == 0;
}

void hierarchy::refresh(executor& exec, plain_csr a) {
  working_level last = take_first_values(exec, levels_.front(), std::move(a));
  if (levels_.front().normalised) normalise(exec, levels_.front(), last);
  for (auto fine = levels_.begin();; ++fine) {
    if (fine->factors) fine->factors->refresh(matrix_for_factors(exec, last).values);
    if (!fine->inverse.ref().empty()) invert(exec, *fine, last);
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
    rows.push_back(l.rows());
    entries.push_back(l.matrix.entries());
  }
  return {std::move(rows), std::move(entries), static_cast<int>(levels_.front().modes.node_size),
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
