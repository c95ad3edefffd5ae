#include "direct/front_order.hpp"

#include "codegen/direct_families.hpp"
#include "core/fail.hpp"
#include "core/symmetry.hpp"
#include "graph/fill_order.hpp"

namespace clsolve::detail {
namespace {

/// The scaling that makes the diagonal about 1.
template <class T>
preparation scaled_by_diagonal(const host_matrix<T>& a) {
  constexpr int widest = std::numeric_limits<decltype(std::abs(T()))>::max_exponent / 2 - 2;
  list<double> scales = diagonal_sizes(a);
  for (double& s : scales)
    s = s == 0 ? 1 : std::ldexp(1.0, std::clamp(-(std::ilogb(s) >> 1), -widest, widest));
  const index_list same = counting_up(scales.count());
  return preparation({same, same, scales, scales});
}

/// The largest entry that such a scaling leaves. It is infinite if the diagonal has a zero.
template <class T>
double largest_scaled(const host_matrix<T>& a, const std::vector<double>& scales) {
  if (std::ranges::count(diagonal_sizes(a), 0.0) > 0) return HUGE_VAL;
  return std::ranges::max(over_entries(a, [&](const auto& for_each) {
    double largest = 0;
    for_each([&](extent i, extent j, const T& value) {
      largest = std::max(largest, size_of_entry(value) * scales[to_size(i)] * scales[to_size(j)]);
    });
    return largest;
  }));
}

template <class T>
std::optional<preparation> matching_if_any(const host_matrix<T>& a, const moduli& sizes,
                                           const direct_options& options, double largest,
                                           bool may_be_singular) {
  // Such a diagonal would fail the threshold test, perhaps only for its units, which a matching
  // finds.
  const bool is_far_too_weak =
      options.kind == factorization::lu && largest * default_pivot_threshold > 1;
  if (!options.match.value_or(is_far_too_weak || !suits_diagonal_pivots(a))) return std::nullopt;
  try {
    return match_diagonal(sizes, index_base::zero, options.kind != factorization::lu);
  } catch (const error& e) {
    // Values that stand in for later ones may be zero.
    if (options.match || !may_be_singular || e.code() != error_code::numerical_failure) throw;
    return std::nullopt;
  }
}

template <class T>
pivot_preparation prepare_pivots(const host_matrix<T>& a, const direct_options& options,
                                 const preparation* known, bool may_be_singular) {
  if (known != nullptr && options.kind == factorization::lu) return {*known};
  constexpr double largest_harmless = 16;
  preparation by_diagonal = scaled_by_diagonal(a);
  if (options.kind == factorization::cholesky) return {std::move(by_diagonal)};
  const double largest = largest_scaled(a, by_diagonal.row_scales());
  if ((largest <= largest_harmless && options.match != true) ||
      !std::ranges::all_of(a.values(), is_finite<T>))
    return {std::move(by_diagonal)};
  const moduli sizes = moduli_of(a);
  const std::optional<preparation> matching =
      known != nullptr ? *known : matching_if_any(a, sizes, options, largest, may_be_singular);
  if (options.kind == factorization::lu) return {matching ? *matching : equilibrate(sizes)};
  if (matching) return symmetric_matching(sizes, *matching);
  return {symmetric_scaling(equilibrate(sizes))};
}

/// A graph's order, and where it leads once pivots wait for each other.
struct candidate {
  std::optional<ordering> name;
  index_list order;
  elimination_tree tree;
};

class order_chooser {
 public:
  order_chooser(const node_graph& graph, const pivot_partners& partners, const index_list& kept,
                const direct_options& options, double work_per_multiply, bool on_cpu)
      : graph_(graph),
        partners_(partners),
        kept_(kept),
        options_(options),
        work_per_multiply_(work_per_multiply),
        on_cpu_(on_cpu) {}

  candidate choose() const {
    if (!options_.order.empty()) return judged(std::nullopt, options_.order);
    if (options_.ordering)
      return judged(options_.ordering, order_of_graph(graph_, *options_.ordering));
    // Looking for the core takes longer than a small graph's whole ordering.
    constexpr double worth_a_core = 1e5;
    std::optional<core_graph> core;
    if (size_of_work(graph_.graph()) > worth_a_core) core.emplace(graph_);
    if (core && is_large_solid(*core) && can_dissect(core->graph())) return dissected(*core);
    candidate best =
        or_as_pairs(ordering::minimum_degree, order_of_graph(graph_, ordering::minimum_degree));
    if (!is_worth_dissecting(cost_of(best.tree), core ? core->graph() : graph_.graph()))
      return best;
    const core_graph& reduced = core ? *core : core.emplace(graph_);
    if (!can_dissect(reduced.graph())) return best;
    candidate other = dissected(reduced);
    return cost_of(other.tree) < cost_of(best.tree) ? other : best;
  }

  candidate judged(std::optional<ordering> name, index_list order) const {
    elimination_tree tree =
        eliminate(graph_, partners_.empty() ? order : partners_.delayed(order), kept_);
    return {name, std::move(order), std::move(tree)};
  }

 private:
  static double size_of_work(const adjacency& graph) {
    return graph.neighbours.count() + 3.0 * graph.size();
  }

  /// Dissection typically halves the work. It is tried well before that pays for it, since it also
  /// saves memory, and time in every solve and later factorization.
  static bool is_worth_dissecting(double cost, const adjacency& graph) {
    constexpr double worth_dissecting_per_edge = 5000;
    constexpr double never_worth_dissecting = 1e8;
    return cost >=
           std::max(worth_dissecting_per_edge * size_of_work(graph), never_worth_dissecting);
  }

  /// Whether it is a mesh whose widest separator alone is worth a dissection. Minimum degree is
  /// then sure to lose.
  bool is_large_solid(const core_graph& core) const {
    // In a plane mesh the levels are several times the separators, which matters if it is small.
    constexpr double least_sure = 2e9;
    const double cost = work_per_multiply_ * std::pow(core.width_of_mesh(), 3) / 6;
    return cost > least_sure && is_worth_dissecting(cost, core.graph());
  }

  candidate dissected(const core_graph& core) const {
    report_progress(options_, direct_phase::analysis, 0.3);
    return or_as_pairs(ordering::nested_dissection, dissected_order(graph_, core));
  }

  candidate or_as_pairs(ordering name, index_list order) const {
    candidate plain = judged(name, std::move(order));
    std::optional<index_list> of_pairs = partners_.order_as_pairs(graph_, name);
    if (!of_pairs) return plain;
    candidate paired = judged(name, std::move(*of_pairs));
    return cost_of(paired.tree) < cost_of(plain.tree) ? paired : plain;
  }

  /// In multiply-adds. On a GPU the pivots on a path through the tree also wait for each other.
  double cost_of(const elimination_tree& tree) const {
    constexpr double wait_for_a_pivot = 1e5;
    return work_per_multiply_ * tree.work() + (on_cpu_ ? 0 : wait_for_a_pivot * tree.height());
  }

  const node_graph& graph_;
  const pivot_partners& partners_;
  const index_list& kept_;
  const direct_options& options_;
  double work_per_multiply_;
  bool on_cpu_;
};

/// The most of these pivots that a front can have, without a panel that ends inside a block of two.
std::int32_t pivots_in_whole_blocks(std::span<const std::int32_t> sizes, const front_tiles& tiles) {
  const extent each = tiles.panel_width(std::ssize(sizes));
  for (extent end = each; end < std::ssize(sizes); end += each)
    if (sizes[to_size(end)] == 0)
      return pivots_in_whole_blocks(sizes.first(to_size(end - 1)), tiles);
  return static_cast<std::int32_t>(sizes.size());
}

}  // namespace

void report_progress(const direct_options& options, direct_phase phase, double fraction) {
  if (options.progress && !options.progress(phase, fraction))
    fail(error_code::cancelled, "the {} was cancelled",
         phase == direct_phase::analysis ? "analysis" : "factorization");
}

read_entries entries_of(const any_host_matrix& a) {
  return std::visit([](const auto& m) { return read_entries{m.offsets(), m.columns()}; }, a);
}

double ordered_fronts::entries() const {
  double sum = 0;
  for (std::int32_t f = 0; f < tree.count(); ++f)
    sum += static_cast<double>(trapezoid_size(tree.rows(f), tree.pivots(f)));
  return sides() * sum;
}

double ordered_fronts::work() const {
  double sum = 0;
  for (std::int32_t f = 0; f < tree.count(); ++f)
    sum += trapezoid_work(tree.rows(f), tree.pivots(f));
  return sides() * sum;
}

ordered_fronts order_fronts(const any_host_matrix& a, const direct_options& options,
                            const device_profile& profile, const preparation* matching,
                            const fill_basis& earlier) {
  report_progress(options, direct_phase::analysis, 0);
  pivot_preparation pivots = std::visit(
      [&](const auto& m) { return prepare_pivots(m, options, matching, earlier.kept.empty()); }, a);
  const index_list rows = pivots.scaled.row_order();
  node_graph graph(entries_of(a), rows);
  report_progress(options, direct_phase::analysis, 0.1);
  const int work_per_multiply =
      (options.kind == factorization::lu ? 2 : 1) * (is_complex(type_of(a)) ? 4 : 1);
  const order_chooser chooser(graph, pivots.partners, earlier.kept, options, work_per_multiply,
                              profile.shape == kernel_shape::cpu);
  candidate best = !earlier.order.empty() && earlier.row_order == rows
                       ? chooser.judged(earlier.chosen, earlier.order)
                       : chooser.choose();
  report_progress(options, direct_phase::analysis, 0.8);
  return {options.kind,
          std::move(pivots.scaled),
          std::move(graph),
          {rows, std::move(best.order), best.name, earlier.kept},
          join_into_fronts(best.tree, pivots.partners)};
}

ordered_fronts order_as_found(const any_host_matrix& a, factorization kind,
                              const found_pivots& found, fill_basis basis,
                              const kernel_target& target) {
  auto size_of_column = index_list::filled(found.order.count());
  auto tied = index_list::filled(found.order.count(), -1);
  for (std::int32_t k = 0; k < found.order.count(); ++k) {
    size_of_column[found.order[k]] = found.sizes[k];
    if (found.sizes[k] != 1) tied[found.order[k]] = found.order[k + found.sizes[k] - 1];
  }
  ordered_fronts made{kind,
                      found.prepared,
                      node_graph(entries_of(a), found.prepared.row_order()),
                      std::move(basis),
                      {}};
  const front_tree joined = join_into_fronts(eliminate(made.graph, found.order, made.basis.kept),
                                             pivot_partners(std::move(tied)), tied_columns::stay);
  for (const std::int32_t v : joined.order) made.pivot_sizes.push_back(size_of_column[v]);
  made.tree = cut_fronts(
      made.graph, joined,
      [&, tiles = front_tiles_for(target)](std::int32_t first, std::int32_t count) {
        return pivots_in_whole_blocks(made.pivot_sizes.range(first, first + count), tiles);
      });
  return made;
}

}  // namespace clsolve::detail
