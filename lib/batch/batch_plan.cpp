#include "batch/batch_plan.hpp"

#include "direct/front_order.hpp"

#include <array>

namespace clsolve::detail {
namespace {

/// A strict triangle, line by line, with rising lines.
struct lines {
  index_list starts{0};
  index_list places;

  std::span<const std::int32_t> of(extent k) const {
    return places.range(starts[k], starts[k + 1]);
  }
};

/// L by columns. With all its fill, a column has the rows of its children in the elimination tree
/// too. Gives nothing if there are over `most` entries.
std::optional<lines> columns_of_factor(const read_entries& a, const shared_pivots& pivots,
                                       extent most) {
  const index_list places = inverse_of(pivots.columns);
  // The graph has each row of A at the number of its pivot's column.
  index_list rows(pivots.rows.size());
  for (std::int32_t k = 0; k < a.size(); ++k) rows[pivots.columns[k]] = pivots.rows[k];
  const adjacency graph = graph_of(a, rows);
  lines l;
  list<index_list> children(places.size());
  auto marks = index_list::filled(a.size(), -1);
  for (std::int32_t k = 0; k < a.size(); ++k) {
    const auto add = [&](std::int32_t i) {
      if (i > k && std::exchange(marks[i], k) != k) l.places.push_back(i);
    };
    if (pivots.fill != factor_fill::none)
      for (const std::int32_t v : graph.of(pivots.columns[k])) add(places[v]);
    for (const std::int32_t child : children[k])
      for (std::int32_t e = l.starts[child]; e < l.starts[child + 1]; ++e) add(l.places[e]);
    if (std::ssize(l.places) > most) return std::nullopt;
    std::sort(l.places.begin() + l.starts[k], l.places.end());
    l.starts.push_back(l.places.count());
    if (pivots.fill == factor_fill::complete && !l.of(k).empty())
      children[l.of(k).front()].push_back(k);
  }
  return l;
}

/// Any order in which each pivot follows those that it depends on gives the same factors. Returns
/// where each level starts.
index_list sort_by_levels(const lines& l, shared_pivots& pivots) {
  const std::int32_t n = pivots.rows.count();
  auto level = index_list::filled(n);
  for (std::int32_t k = 0; k < n; ++k)
    for (const std::int32_t i : l.of(k)) level[i] = std::max(level[i], level[k] + 1);
  const index_list order = order_by(n, n, [&](extent k) { return level[k]; });
  const shared_pivots before = pivots;
  index_list starts;
  for (std::int32_t k = 0; k < n; ++k) {
    pivots.rows[k] = before.rows[order[k]];
    pivots.columns[k] = before.columns[order[k]];
    if (level[order[k]] == starts.count()) starts.push_back(k);
  }
  starts.push_back(n);
  return starts;
}

class list_maker {
 public:
  list_maker(const read_entries& a, const shared_pivots& pivots, lines l)
      : a_(a), l_(std::move(l)) {
    all[batch_list::row_places] = inverse_of(pivots.rows);
    all[batch_list::column_places] = inverse_of(pivots.columns);
    all[batch_list::offsets].assign(a.offsets.begin(), a.offsets.end());
    all[batch_list::column_starts] = l_.starts;
    all[batch_list::rows_of_entries] = l_.places;
    list_rows();
    list_sources();
    all[batch_list::field] = pivots.field;
  }

  /// Returns false if there are over `most`.
  bool list_pairs(extent most) {
    index_list& starts = all[batch_list::pair_starts] = index_list::filled(l_.places.count() + 1);
    extent total = 0;
    for_each_pair([&](std::int32_t entry, std::int32_t, std::int32_t) {
      ++starts[entry + 1];
      return ++total <= most;
    });
    if (total > most) return false;
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    index_list& pairs = all[batch_list::pairs] = index_list::filled(2 * total);
    index_list next = starts;
    for_each_pair([&](std::int32_t entry, std::int32_t in_own_row, std::int32_t in_pivots_row) {
      const extent place = 2 * extent{next[entry]++};
      pairs[place] = in_own_row;
      pairs[place + 1] = in_pivots_row;
      return true;
    });
    return true;
  }

  std::array<index_list, batch_list::count> all;

 private:
  void list_rows() {
    index_list& columns = all[batch_list::columns_of_entries];
    for (std::int32_t k = 0; k < a_.size(); ++k) columns.resize(to_size(l_.starts[k + 1]), k);
    index_list& starts = all[batch_list::row_starts] = index_list::filled(a_.size() + 1);
    for (const std::int32_t e :
         order_by(l_.places.count(), a_.size(), [&](extent f) { return l_.places[f]; })) {
      ++starts[l_.places[e] + 1];
      all[batch_list::in_rows].insert(all[batch_list::in_rows].end(), {e, columns[e]});
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
  }

  void list_sources() {
    const auto zero = static_cast<std::int32_t>(a_.columns.size());
    index_list& of_pivots = all[batch_list::of_pivots] = index_list::filled(a_.size(), zero);
    index_list& of_entries = all[batch_list::of_entries] =
        index_list::filled(2 * std::ssize(l_.places), zero);
    a_.for_each([&](std::int32_t row, std::int32_t column, std::int32_t e) {
      const std::int32_t i = all[batch_list::row_places][row];
      const std::int32_t j = all[batch_list::column_places][column];
      all[batch_list::placed_columns].push_back(j);
      const std::span<const std::int32_t> rows = l_.of(std::min(i, j));
      if (i == j) of_pivots[i] = e;
      if (i == j || rows.empty()) return;
      const extent entry = l_.starts[std::min(i, j)] +
                           (std::ranges::lower_bound(rows, std::max(i, j)) - rows.begin());
      of_entries[2 * entry + (i < j ? 1 : 0)] = e;
    });
  }

  /// Calls `visit` with entries (i, k), (i, p) and (k, p), until that returns false.
  template <class Visitor>
  void for_each_pair(const Visitor& visit) const {
    const index_list& starts = all[batch_list::row_starts];
    const index_list& in_rows = all[batch_list::in_rows];
    auto entry_in_row = index_list::filled(a_.size(), -1);
    for (std::int32_t k = 0; k < a_.size(); ++k) {
      for (std::int32_t e = l_.starts[k]; e < l_.starts[k + 1]; ++e) entry_in_row[l_.places[e]] = e;
      for (extent f = starts[k]; f < starts[k + 1]; ++f) {
        const std::int32_t end = l_.starts[in_rows[2 * f + 1] + 1];
        for (std::int32_t e = in_rows[2 * f] + 1; e < end; ++e) {
          const std::int32_t entry = entry_in_row[l_.places[e]];
          if (entry >= l_.starts[k] && !visit(entry, e, in_rows[2 * f])) return;
        }
      }
    }
  }

  const read_entries& a_;
  lines l_;
};

}  // namespace

std::optional<batch_plan> plan_batch(const whole_matrix& a, shared_pivots pivots, bool by_levels,
                                     extent most_words) {
  constexpr extent words_of_an_entry = 7;
  const read_entries pattern = entries_of(a.matrix);
  batch_plan made{.size = pattern.size(),
                  .given = a.given_entries,
                  .entries = std::ssize(pattern.columns),
                  .levels = pattern.size(),
                  .collects = !a.sources.empty()};
  extent left = std::min(most_words, max_index) - 11 * made.size - made.entries -
                (made.collects ? made.entries + std::ssize(a.sources) : 0) -
                2 * extent{batch_list::count};
  std::optional<lines> l = columns_of_factor(pattern, pivots, left / words_of_an_entry);
  index_list levels;
  if (l && by_levels) {
    levels = sort_by_levels(*l, pivots);
    made.levels = levels.count() - 1;
    l = columns_of_factor(pattern, pivots, max_index);
  }
  if (!l) return std::nullopt;
  made.stored = l->places.count();
  left -= words_of_an_entry * made.stored;
  list_maker lists(pattern, pivots, std::move(*l));
  if (!lists.list_pairs(left / 2)) return std::nullopt;
  made.pairs = lists.all[batch_list::pairs].count() / 2;
  lists.all[batch_list::levels] = std::move(levels);
  lists.all[batch_list::sources] = a.sources;
  lists.all[batch_list::starts] =
      made.collects && a.starts.empty() ? counting_up(a.sources.count() + 1) : a.starts;

  made.lists.resize(batch_list::count);
  for (extent which = 0; const index_list& one : lists.all) {
    made.lists[which++] = made.lists.count();
    made.lists.insert(made.lists.end(), one.begin(), one.end());
  }
  if (pivots.fill == factor_fill::complete)
    for (const std::int32_t column : pivots.columns) made.units.push_back(pivots.units[column]);
  return made;
}

}  // namespace clsolve::detail
