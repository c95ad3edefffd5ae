#include "direct/selected_inverse.hpp"

#include "codegen/direct_families.hpp"
#include "core/fail.hpp"
#include "direct/heap_plan.hpp"
#include "runtime/launch.hpp"
#include "runtime/transfer.hpp"

#include <numeric>

namespace clsolve::detail {
namespace {

/// As in selected_inverse.cl. Addresses count `lanes`.
struct square_record {
  extent address = 0;
  std::int32_t parent = -1;
  std::int32_t first_wanted = 0;
};

class inverter {
 public:
  inverter(executor& exec, const inversion_input& in) : exec_(exec), in_(in) {}

  /// An entry is found in the front that eliminates the earlier of its row and its column.
  bool place(const list<wanted_entry>& wanted) {
    const auto read = [&](const device_array& a) { return download<std::int32_t>(exec_, a.ref()); };
    const index_list rows = read(in_.lists.rows);
    // The inverse's rows go with the matrix's columns.
    const index_list down = read(in_.lists.column_places);
    const index_list across = read(in_.lists.row_places);
    index_list owners;
    for (std::int32_t f = 0; f < tree_.count(); ++f)
      owners.insert(owners.end(), to_size(tree_.pivots(f)), f);
    const auto front_of = [&](std::int32_t k) {
      return owners[std::min(down[wanted[k].row], across[wanted[k].column])];
    };
    const index_list order = order_by(wanted.count(), tree_.count(), front_of);

    placed_ = with_room_for<std::int32_t>(3 * wanted.size());
    auto in_front = index_list::filled(owners.count());
    auto last_front = index_list::filled(owners.count(), -1);
    std::int32_t next = 0;
    for (std::int32_t f = 0; f < tree_.count(); ++f) {
      const front_record& own = fronts_[f];
      for (std::int32_t i = 0; i < own.order; ++i) {
        const std::int32_t row = i < own.pivots ? own.first + i : rows[own.rows + i - own.pivots];
        in_front[row] = i;
        last_front[row] = f;
      }
      for (; next < order.count() && front_of(order[next]) == f; ++next) {
        const auto [row, column, target] = wanted[order[next]];
        if (last_front[down[row]] != f || last_front[across[column]] != f) return false;
        placed_.insert(placed_.end(), {in_front[down[row]], in_front[across[column]], target});
      }
      records_[f].parent = tree_.parents[f];
      records_[f + 1].first_wanted = next;
    }
    return true;
  }

  void run(const matrix_ref& result) {
    const front_stages stages = factorization_stages(tree_, sides_, target_);
    for (const std::int32_t parent : tree_.parents)
      if (parent >= 0) ++readers_[parent];
    const extent rooms = plan_batches(stages.batches);
    const extent room_each = plan_subtrees(stages.subtrees);
    const extent cores = target_.cpu() ? target_.profile.compute_units : 0;
    const extent size =
        (rooms + room_each * std::min<extent>(cores, stages.subtrees.count())) * target_.lanes();
    const extent needed = size * size_of(type_) + 4 * std::ssize(placed_);
    if (const extent left = std::min(in_.bytes, largest_buffer(exec_)); needed > left)
      fail(error_code::out_of_memory,
           "the entries of the inverse would take {} bytes more, but the memory leaves {}", needed,
           std::max<extent>(left, 0));

    const device_array squares(exec_, type_, size);
    ask_for_huge_pages(exec_, squares);
    const device_array records(exec_, element_type::int64, 2 * std::ssize(records_),
                               records_.data());
    const device_array counting =
        device_copy(exec_, counting_up(static_cast<std::int32_t>(in_.outline.largest_front) + 1));
    const device_array wanted = device_copy(exec_, placed_);
    const device_array tasks = device_copy(exec_, schedule_.tasks);
    for (const front_launch& step : schedule_.launches) {
      if (step.tasks == 0) continue;
      launch(exec_, {families::selected_inverse, type_}, step.kernel,
             {.x = target_.cpu() ? std::min(step.tasks, cores) : step.tasks,
              .work = step.work,
              .group = target_.cpu() ? 1 : inverse_strip_for(target_)},
             {argument::buffers(in_.heap),
              {in_.fronts, records, in_.lists.rows, in_.lists.parent_rows},
              {counting, in_.pivots, squares},
              rooms,
              room_each,
              sides_,
              in_.outline.hermitian,
              in_.outline.kind != factorization::cholesky,
              {wanted, in_.scales},
              in_.outline.size,
              result,
              tasks,
              step.first_task,
              step.tasks,
              step.stage,
              target_.cpu() ? exec_.workspace().ticket_counter(exec_) : nullptr});
    }
    finish(exec_);
  }

 private:
  extent inner_strips(std::int32_t f) const { return ceil_div(tree_.pivots(f), strip_); }
  extent strips(std::int32_t f) const {
    return inner_strips(f) + ceil_div(tree_.remainders[f], strip_);
  }
  extent square_size(std::int32_t f) const {
    return sides_ * strips(f) * tree_.rows(f) * strip_ / target_.lanes();
  }

  /// A square lasts until its children have read it. The parent of a subtree's `root` stays.
  void place_squares(heap_plan& heap, std::span<const std::int32_t> fronts, std::int32_t root) {
    for (const std::int32_t f : fronts) records_[f].address = heap.allocate(square_size(f));
    const auto release = [&](std::int32_t f) { heap.release(records_[f].address, square_size(f)); };
    for (const std::int32_t f : fronts) {
      if (readers_[f] == 0) release(f);
      if (const std::int32_t parent = tree_.parents[f];
          f != root && parent >= 0 && --readers_[parent] == 0)
        release(parent);
    }
  }

  void add_strips(const index_list& fronts, bool inner) {
    schedule_.open({"invert_fronts", inverse_stage::strips});
    for (const std::int32_t f : fronts)
      for (int side = 0; side < sides_; ++side)
        schedule_.add_pieces(f, inner ? 0 : inner_strips(f), inner ? inner_strips(f) : strips(f), 1,
                             side, work_of(strip_, tree_.rows(f), tree_.pivots(f)));
  }

  /// These return the memory that they take.
  extent plan_batches(const list<index_list>& batches) {
    constexpr extent picked_by_a_task = 1024;
    heap_plan heap(extent{1} << heap_buffer_shift);
    for (std::int32_t k = batches.count() - 1; k >= 0; --k) {
      place_squares(heap, batches[k], -1);
      add_strips(batches[k], false);
      add_strips(batches[k], true);
      schedule_.open({"invert_fronts", inverse_stage::pick});
      for (const std::int32_t f : batches[k])
        schedule_.add_pieces(f, records_[f].first_wanted, records_[f + 1].first_wanted,
                             picked_by_a_task, 0, element_work);
    }
    return heap.buffer_sizes()[0];
  }
  extent plan_subtrees(const list<subtree>& subtrees) {
    schedule_.open({"invert_fronts", inverse_stage::subtrees});
    extent most = 0;
    for (const subtree& s : subtrees) {
      heap_plan room(extent{1} << heap_buffer_shift);
      for (std::int32_t f = s.root; f >= s.first; --f) place_squares(room, {&f, 1}, s.root);
      for (std::int32_t f = s.first; f <= s.root; ++f) records_[f].address = ~records_[f].address;
      most = std::max(most, room.buffer_sizes()[0]);
      schedule_.add(s.root, s.first, 0, 0, 2 * s.work);
    }
    return most;
  }

  executor& exec_;
  const inversion_input& in_;
  element_type type_ = in_.outline.type;
  int sides_ = in_.outline.sides();
  kernel_target target_ = exec_.target(type_);
  extent strip_ = inverse_strip_for(target_);
  list<front_record> fronts_ = download<front_record>(exec_, in_.fronts.ref());
  front_tree tree_ = tree_of(fronts_);
  list<square_record> records_ = list<square_record>::filled(tree_.count() + 1);
  /// The children that have yet to read each square.
  index_list readers_ = index_list::filled(tree_.count());
  index_list placed_;
  front_schedule schedule_;
};

}  // namespace

bool find_inverse_entries(executor& exec, const inversion_input& in,
                          const list<wanted_entry>& wanted, const matrix_ref& result) {
  inverter work(exec, in);
  if (!work.place(wanted)) return false;
  work.run(result);
  return true;
}

}  // namespace clsolve::detail
