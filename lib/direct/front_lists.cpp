#include "direct/front_lists.hpp"

#include "blas/vector.hpp"
#include "core/fail.hpp"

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

  /// An entry above the diagonal goes to side 1 of its row or, with one side, is mirrored.
  void list_entries(const read_entries& a) {
    made_.row_places = made_.column_places = inverse_of(tree_.order);
    for (std::int32_t v = 0; v < n_; ++v)
      made_.row_places[ordered_.prepared.row_order()[to_size(v)]] = made_.column_places[v];
    const extent sides = ordered_.sides();
    const auto for_each_entry = [&](auto visit) {
      a.for_each([&](std::int32_t row, std::int32_t column, std::int32_t e) {
        const std::int32_t i = made_.row_places[row];
        const std::int32_t j = made_.column_places[column];
        if (i >= j) return visit(j * sides, i, e);
        visit(i * sides + sides - 1, j, sides == 1 ? conjugate_of_row(e) : e);
      });
    };
    index_list& starts = made_.entry_starts = index_list::filled(sides * n_ + 1);
    for_each_entry([&](extent k, std::int32_t /*other*/, std::int32_t /*e*/) { ++starts[k]; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    made_.entry_others = index_list::filled(starts.back());
    made_.entry_sources = index_list::filled(starts.back());
    for_each_entry([&](extent k, std::int32_t other, std::int32_t source) {
      made_.entry_others[--starts[k]] = other;
      made_.entry_sources[starts[k]] = source;
    });
  }

  /// Finds where each entry, and each row of a child, is in its front.
  void place_in_fronts() {
    made_.parent_rows.resize(made_.rows.size());
    made_.entry_rows.resize(made_.entry_others.size());
    auto places = index_list::filled(n_);
    const extent sides = ordered_.sides();
    for (std::int32_t f = 0; f < tree_.count(); ++f) {
      std::iota(places.begin() + tree_.firsts[f], places.begin() + tree_.firsts[f + 1], 0);
      std::int32_t next = tree_.pivots(f);
      for (const std::int32_t row : rows_of(made_.rows, f)) places[row] = next++;
      for (std::int32_t e = made_.entry_starts[sides * tree_.firsts[f]],
                        end = made_.entry_starts[sides * tree_.firsts[f + 1]];
           e < end; ++e)
        made_.entry_rows[e] = places[made_.entry_others[e]];
      for (std::int32_t c = fronts_[f].child; c >= 0; c = fronts_[c].sibling)
        std::ranges::transform(rows_of(made_.rows, c), made_.parent_rows.begin() + fronts_[c].rows,
                               [&](std::int32_t row) { return places[row]; });
    }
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
