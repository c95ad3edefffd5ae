#include "direct/front_lists.hpp"

#include "blas/vector.hpp"
#include "core/fail.hpp"
#include "core/parallel.hpp"

#include <numeric>

namespace clsolve::detail {
namespace {

class list_maker {
 public:
  list_maker(list<front_record>& fronts, const ordered_fronts& ordered)
      : fronts_(fronts), ordered_(ordered), tree_(ordered.tree) {}

  listed_fronts make(const read_entries& a, const front_stages& solve, bool on_cpu) {
    list_rows();
    list_entries(a);
    place_in_fronts();
    made_.pivot_sizes = ordered_.pivot_sizes;
    if (on_cpu) {
      list_targets(solve);
    } else {
      list_gathers();
    }
    return {std::move(made_), height_};
  }

 private:
  std::span<const std::int32_t> rows_of(const index_list& all, std::int32_t f) const {
    return all.range(fronts_[f].rows, fronts_[f].rows + tree_.remainders[f]);
  }

  void list_rows() {
    const extent total = std::reduce(tree_.remainders.begin(), tree_.remainders.end(), extent{0});
    if (2 * total + n_ >= max_index)
      fail(error_code::out_of_memory, "the fronts would have {} rows in all, but are limited to {}",
           total + n_, max_index / 2);
    index_list starts{0};
    for (std::int32_t f = 0; f < tree_.count(); ++f) {
      fronts_[f].rows = starts.back();
      starts.push_back(starts.back() + tree_.remainders[f]);
    }
    made_.rows = remaining_rows(ordered_.graph, tree_, starts);
  }

  /// Calls `visit(list, other, source)` for each entry that counts, on one thread for each list. An
  /// entry above the diagonal goes to side 1 of its row. With one side it is mirrored, and stands
  /// for the one below.
  template <class Visitor>
  void for_each_entry(const read_entries& a, const Visitor& visit) const {
    const bool is_lu = ordered_.sides() == 2;
    const auto for_row = [&](std::int32_t row, const auto& on_entry) {
      const std::int32_t i = made_.row_places[row];
      std::int32_t e = a.offsets[to_size(row)];
      for (const std::int32_t column : a.of(row)) on_entry(i, made_.column_places[column], e++);
    };
    if (!is_lu)
      return over_rows(a.offsets, [&](std::int32_t row) {
        for_row(row, [&](std::int32_t i, std::int32_t j, std::int32_t e) {
          if (i <= j) visit(i, j, i == j ? e : conjugate_of_row(e));
        });
      });
    const std::int32_t threads = std::min(stretches_of(a.offsets).count() - 1, 2);
    in_parallel(threads, [&](std::int32_t side) {
      for (std::int32_t row = 0; row < n_; ++row)
        for_row(row, [&](std::int32_t i, std::int32_t j, std::int32_t e) {
          if (threads == 1 || (i < j) == (side == 1))
            visit(2 * extent{std::min(i, j)} + (i < j ? 1 : 0), std::max(i, j), e);
        });
    });
  }

  void list_entries(const read_entries& a) {
    made_.row_places = made_.column_places = inverse_of(tree_.order);
    for (std::int32_t v = 0; v < n_; ++v)
      made_.row_places[ordered_.prepared.row_order()[to_size(v)]] = made_.column_places[v];
    index_list& starts = made_.entry_starts = index_list::filled(ordered_.sides() * extent{n_} + 1);
    for_each_entry(a, [&](extent k, std::int32_t /*other*/, std::int32_t /*e*/) { ++starts[k]; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    made_.entry_others = index_list::filled(starts.back());
    made_.entry_sources = index_list::filled(starts.back());
    for_each_entry(a, [&](extent k, std::int32_t other, std::int32_t source) {
      const std::int32_t at = --starts[k];
      made_.entry_others[at] = other;
      made_.entry_sources[at] = source;
    });
  }

  /// Finds where each entry, and each row of a child, is in its front.
  void place_in_fronts() {
    made_.parent_rows = index_list::filled(made_.rows.count());
    made_.entry_rows = index_list::filled(made_.entry_others.count());
    index_list starts;
    for (const extent first : tree_.firsts)
      starts.push_back(made_.entry_starts[ordered_.sides() * first]);
    over_stretches(starts, [&](std::int32_t first, std::int32_t last) {
      auto places = index_list::filled(n_);
      const auto place_of = [&](std::int32_t row) { return places[row]; };
      for (std::int32_t f = first; f < last; ++f) {
        std::iota(places.begin() + tree_.firsts[f], places.begin() + tree_.firsts[f + 1], 0);
        std::int32_t next = tree_.pivots(f);
        for (const std::int32_t row : rows_of(made_.rows, f)) places[row] = next++;
        std::ranges::transform(made_.entry_others.range(starts[f], starts[f + 1]),
                               made_.entry_rows.begin() + starts[f], place_of);
        for (std::int32_t c = fronts_[f].child; c >= 0; c = fronts_[c].sibling)
          std::ranges::transform(rows_of(made_.rows, c),
                                 made_.parent_rows.begin() + fronts_[c].rows, place_of);
      }
    });
  }

  void list_targets(const front_stages& solve) {
    made_.targets.resize(made_.rows.size());
    auto slot_of = index_list::filled(n_);
    const auto add_task = [&](std::int32_t first, std::int32_t root) {
      fronts_[root].slots = height_;
      for (const std::int32_t row : rows_of(made_.rows, root)) slot_of[row] = height_++;
      for (std::int32_t k = fronts_[first].rows; k < fronts_[root].rows + tree_.remainders[root];
           ++k)
        made_.targets[k] =
            made_.rows[k] < tree_.firsts[root + 1] ? made_.rows[k] : slot_of[made_.rows[k]];
    };
    for (const subtree& s : solve.subtrees) add_task(s.first, s.root);
    for (const index_list& batch : solve.batches)
      for (const std::int32_t f : batch) add_task(f, f);
  }

  void list_gathers() {
    height_ += made_.rows.count();
    for (front_record& f : fronts_) {
      f.slots = n_ + f.rows;
      f.gathers = f.first + f.rows;
    }
    index_list owners;
    for (std::int32_t f = 0; f < tree_.count(); ++f)
      owners.insert(owners.end(), to_size(tree_.remainders[f]), f);
    const auto row_gathering = [&](std::int32_t k) {
      return fronts_[tree_.parents[owners[k]]].gathers + made_.parent_rows[k];
    };
    index_list& starts = made_.gather_starts = index_list::filled(height_ + 1);
    for (const std::int32_t k : order_by(owners.count(), height_, row_gathering)) {
      ++starts[row_gathering(k) + 1];
      made_.gathered.insert(made_.gathered.end(), {owners[k], k});
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
  }

  list<front_record>& fronts_;
  const ordered_fronts& ordered_;
  const front_tree& tree_;
  std::int32_t n_ = tree_.order.count();
  std::int32_t height_ = n_;
  front_lists<index_list> made_;
};

}  // namespace

listed_fronts list_fronts(list<front_record>& fronts, const ordered_fronts& ordered,
                          const read_entries& a, const front_stages& solve, bool on_cpu) {
  return list_maker(fronts, ordered).make(a, solve, on_cpu);
}

}  // namespace clsolve::detail
