#include "direct/front_order.hpp"

#include "codegen/direct_families.hpp"
#include "core/entries.hpp"
#include "core/fail.hpp"
#include "graph/fill_order.hpp"

namespace clsolve::detail {
namespace {

/// The scaling that makes the diagonal about 1, and the largest entry that it leaves. That is
/// infinite if the diagonal has a zero.
template <class T>
std::pair<preparation, double> scaled_by_diagonal(const host_matrix<T>& a) {
  constexpr int widest = std::numeric_limits<decltype(std::abs(T()))>::max_exponent / 2 - 2;
  list<double> scales = diagonal_sizes(a);
  double largest = std::ranges::count(scales, 0.0) == 0 ? 0 : HUGE_VAL;
  for (double& s : scales)
    s = s == 0 ? 1 : std::ldexp(1.0, std::clamp(-(std::ilogb(s) >> 1), -widest, widest));
  a.for_each([&](extent i, extent j, const T& value) {
    largest = std::max(largest, size_of_entry(value) * scales[i] * scales[j]);
  });
  const index_list same = counting_up(scales.count());
  return {preparation({same, same, scales, scales}), largest};
}

template <class T>
std::optional<preparation> matching_if_any(const host_matrix<T>& a, const moduli& sizes,
                                           const direct_options& options, double largest) {
  // Such a diagonal would fail the threshold test, perhaps only for its units, which a matching
  // finds.
  const bool is_far_too_weak =
      options.kind == factorization::lu && largest * default_pivot_threshold > 1;
  if (!options.match.value_or(is_far_too_weak || !suits_diagonal_pivots(a))) return std::nullopt;
  try {
    return match_diagonal(sizes, index_base::zero, options.kind != factorization::lu);
  } catch (const error& e) {
    // Values that stand in for later ones may be zero.
    if (options.match || e.code() != error_code::numerical_failure) throw;
    return std::nullopt;
  }
}

template <class T>
pivot_preparation prepare_pivots(const host_matrix<T>& a, const direct_options& options,
                                 const preparation* known) {
  if (known != nullptr && options.kind == factorization::lu) return {*known};
  constexpr double largest_harmless = 16;
  auto [by_diagonal, largest] = scaled_by_diagonal(a);
  if (options.kind == factorization::cholesky ||
      (largest <= largest_harmless && options.match != true) ||
      !std::ranges::all_of(a.values(), is_finite<T>))
    return {std::move(by_diagonal)};
  const moduli sizes = moduli_of(a);
  const std::optional<preparation> matching =
      known != nullptr ? *known : matching_if_any(a, sizes, options, largest);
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
  order_chooser(const adjacency& graph, const pivot_partners& partners,
                const direct_options& options, double work_per_multiply, bool on_cpu)
      : graph_(graph),
        partners_(partners),
        options_(options),
        work_per_multiply_(work_per_multiply),
        on_cpu_(on_cpu) {}

  candidate choose(const fill_basis* earlier) const {
    if (earlier != nullptr) return judged(earlier->chosen, earlier->order);
    if (!options_.order.empty()) return judged(std::nullopt, options_.order);
    if (options_.ordering)
      return judged(options_.ordering, order_of_graph(graph_, *options_.ordering));
    const reduced_graph reduced(graph_);
    const auto by = [&](ordering name) {
      candidate plain = judged(name, reduced_order(reduced, name));
      std::optional<index_list> order = partners_.order_as_pairs(graph_, name);
      if (!order) return plain;
      candidate paired = judged(name, std::move(*order));
      return cost_of(paired.tree) < cost_of(plain.tree) ? paired : plain;
    };

    // Dissection typically halves the work. It is tried well before that pays for it, since it also
    // saves memory, and time in every solve and later factorization.
    constexpr double worth_dissecting_per_edge = 5000;
    constexpr double never_worth_dissecting = 1e8;
    candidate best = by(ordering::minimum_degree);
    const double edges = reduced.graph().neighbours.count() + 3.0 * reduced.graph().size();
    if (cost_of(best.tree) < std::max(worth_dissecting_per_edge * edges, never_worth_dissecting) ||
        !can_dissect(reduced.graph()))
      return best;
    report_progress(options_, direct_phase::analysis, 0.3);
    candidate dissected = by(ordering::nested_dissection);
    return cost_of(dissected.tree) < cost_of(best.tree) ? dissected : best;
  }

 private:
  candidate judged(std::optional<ordering> name, index_list order) const {
    elimination_tree tree = eliminate(graph_, partners_.empty() ? order : partners_.delayed(order));
    return {name, std::move(order), std::move(tree)};
  }

  /// In multiply-adds. On a GPU the pivots on a path through the tree also wait for each other.
  double cost_of(const elimination_tree& tree) const {
    constexpr double wait_for_a_pivot = 1e5;
    return work_per_multiply_ * tree.work() + (on_cpu_ ? 0 : wait_for_a_pivot * tree.height());
  }

  const adjacency& graph_;
  const pivot_partners& partners_;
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

read_entries entries_of(const any_host_matrix& a, factorization kind) {
  return std::visit(
      [&](const auto& m) {
        return read_entries{m.offsets(), m.columns(), kind != factorization::lu};
      },
      a);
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
                            const fill_basis* earlier) {
  report_progress(options, direct_phase::analysis, 0);
  pivot_preparation pivots =
      std::visit([&](const auto& m) { return prepare_pivots(m, options, matching); }, a);
  adjacency graph = graph_of(entries_of(a, options.kind), inverse_of(pivots.scaled.row_order()));
  report_progress(options, direct_phase::analysis, 0.1);
  const int work_per_multiply =
      (options.kind == factorization::lu ? 2 : 1) * (is_complex(type_of(a)) ? 4 : 1);
  const index_list rows = pivots.scaled.row_order();
  const bool suits = earlier != nullptr && !earlier->order.empty() && earlier->row_order == rows;
  candidate best = order_chooser(graph, pivots.partners, options, work_per_multiply,
                                 profile.shape == kernel_shape::cpu)
                       .choose(suits ? earlier : nullptr);
  report_progress(options, direct_phase::analysis, 0.8);
  return {options.kind,
          std::move(pivots.scaled),
          std::move(graph),
          {rows, std::move(best.order), best.name},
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
                      graph_of(entries_of(a, kind), inverse_of(found.prepared.row_order())),
                      std::move(basis),
                      {}};
  const front_tree joined = join_into_fronts(eliminate(made.graph, found.order),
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
