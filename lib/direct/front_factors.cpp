#include "direct/front_factors.hpp"

#include "codegen/direct_families.hpp"
#include "core/fail.hpp"
#include "runtime/launch.hpp"
#include "runtime/transfer.hpp"

namespace clsolve::detail {
namespace {

program_key stored_key(const family& kernels, element_type type, element_type stored) {
  const program_key key{kernels, type};
  return stored == type ? key : key.with("single", true);
}

}  // namespace

static_assert(static_cast<int>(factorization::lu) == front_kind::lu &&
              static_cast<int>(factorization::cholesky) == front_kind::cholesky &&
              static_cast<int>(factorization::ldl) == front_kind::ldl);

front_factors::front_factors(executor& exec, front_plan plan, pivot_rule rule,
                             std::shared_ptr<front_border> border)
    : exec_(exec.shared_from_this()),
      outline_(std::move(plan.outline)),
      rule_(rule),
      border_(std::move(border)),
      fronts_(exec, element_type::int32, std::ssize(plan.fronts) * extent{sizeof(front_record) / 4},
              plan.fronts.data()),
      factor_tasks_(device_copy(exec, plan.factor_tasks)),
      solve_tasks_(device_copy(exec, plan.solve_tasks)),
      base_scales_(device_copy(exec, outline_.type, plan.scales)),
      scales_(exec, real_type(outline_.type), std::ssize(plan.scales)),
      largest_(exec, element_type::int32, std::ssize(plan.scales)),
      entries_(exec, outline_.stored, std::ssize(plan.lists.entry_rows)),
      pivots_(exec, outline_.stored, outline_.size * outline_.pivot_scalars()),
      tally_words_(exec, element_type::uint32, front_tally::count) {
  front_lists<index_list>::for_each(
      [&](index_list& from, device_array& to) { to = device_copy(exec, std::exchange(from, {})); },
      plan.lists, lists_);
  static_assert(std::tuple_size_v<decltype(heap_)> == heap_buffers);
  for (std::size_t k = 0; k < outline_.memory.buffer_sizes.size(); ++k) {
    heap_.at(k) = {exec, outline_.stored, outline_.memory.buffer_sizes.at(k)};
    make_way_for(exec, heap_.at(k));
  }
  if (outline_.size > 0) clear(exec, key_of(families::front_values), largest_.ref());
}

void front_factors::take_plan(front_plan plan) {
  is_factored_ = false;
  finish(*exec_);
  heap_ = {};
  *this = front_factors(*exec_, std::move(plan), rule_, border_);
}

program_key front_factors::key_of(const family& kernels) const {
  return stored_key(kernels, outline_.type, outline_.stored);
}

std::vector<program_key> programs_of_fronts(element_type type, element_type stored) {
  return {stored_key(families::front_values, type, stored),
          {families::fronts, stored},
          stored_key(families::front_solve, type, stored)};
}

extent front_factors::bytes() const {
  extent sum = 0;
  const auto add = [&](const device_array& array) { sum += bytes_of(array); };
  front_lists<device_array>::for_each(add, lists_);
  std::ranges::for_each(heap_, add);
  for (const device_array* array : {&fronts_, &factor_tasks_, &solve_tasks_, &base_scales_,
                                    &scales_, &largest_, &entries_, &pivots_, &tally_words_})
    add(*array);
  return sum;
}

void front_factors::factor(const matrix_ref& values, const direct_options& options) {
  // About a tenth of a second on a small processor.
  constexpr double between_reports = 3e9;
  require(has_memory(), "the last refactor did not finish, so these factors need another");
  is_factored_ = false;
  tallies_.reset();
  nullity_.reset();
  if (outline_.size > 0) scale_entries(border_ ? border_->values.ref() : values);
  const auto report = [&](double fraction) {
    if (options.progress) finish(*exec_);
    report_progress(options, direct_phase::factorization, fraction);
  };
  double total = 0;
  for (const front_launch& step : outline_.factoring) total += step.work;
  double done = 0;
  double next_report = 0;
  for (const front_launch& step : outline_.factoring) {
    if (done >= next_report) {
      report(done / total);
      next_report = done + std::min(between_reports, total / 10);
    }
    run(step);
    done += step.work;
  }
  if (border_) take_complement();
  report(1);
  is_factored_ = true;
}

void front_factors::scale_entries(const matrix_ref& values) const {
  const program_key key = key_of(families::front_values);
  const extent n = outline_.size;
  const extent entries = entries_.ref().rows;
  const argument lists{lists_.entry_starts, lists_.entry_others, lists_.entry_sources};
  launch_loop(*exec_, key, "measure_entries", entries,
              {n, n - outline_.kept, outline_.sides(), lists, argument::array(values), base_scales_,
               largest_});
  launch_loop(
      *exec_, key, "fit_scales", n,
      {n, n - outline_.kept, outline_.sides(), base_scales_, largest_, scales_, tally_words_});
  launch_loop(*exec_, key, "scale_entries", entries,
              {n, outline_.sides(), lists, argument::array(values), scales_, outline_.hermitian,
               argument(outline_.type, 1 + rule_.shift), entries_});
}

void front_factors::run(const front_launch& step) const {
  const bool on_cpu = exec_->target(outline_.stored).cpu();
  const extent groups =
      on_cpu ? std::min<extent>(step.tasks, exec_->profile().compute_units) : step.tasks;
  launch(*exec_, {families::fronts, outline_.stored}, step.kernel,
         {.x = groups, .work = step.work, .barriers = step.barriers},
         {heap(),
          {fronts_, lists_.parent_rows, lists_.gather_starts, lists_.gathered},
          {lists_.entry_starts, lists_.entry_rows, entries_, lists_.pivot_sizes, pivots_,
           tally_words_},
          static_cast<int>(outline_.kind),
          outline_.hermitian,
          argument(outline_.stored, rule_.tolerance),
          argument(outline_.stored, rule_.boost),
          argument(outline_.stored, tests_pivots() ? 1 / rule_.threshold : HUGE_VAL),
          argument(outline_.stored, 2 * std::max(largest_null_pivot(), rule_.boost)),
          factor_tasks_,
          step.first_task,
          step.tasks,
          step.stage,
          step.panel,
          on_cpu ? exec_->workspace().ticket_counter(*exec_) : nullptr,
          outline_.memory.rooms,
          outline_.memory.room_each,
          rule_.gives_up});
}

void front_factors::require_factored() const {
  require(is_factored_, "the last factorization did not finish, so there are no factors");
}

const pivot_tallies& front_factors::tallies() {
  require_factored();
  if (tallies_) return *tallies_;
  if (outline_.size == 0) return tallies_.emplace();
  std::array<std::uint32_t, front_tally::count> words{};
  download(*exec_, tally_words_.ref(), words.data());
  pivot_finding found =
      decoded_fault(words[front_tally::first_fault], outline_.kind == factorization::cholesky
                                                         ? pivot_fault::not_positive
                                                         : pivot_fault::zero_pivot);
  if (const std::uint32_t unstable = words[front_tally::first_unstable];
      found.row < 0 && unstable != UINT32_MAX)
    found = {pivot_fault::unstable_pivot, unstable};
  if (found.row >= 0) {
    const auto places = download<std::int32_t>(*exec_, lists_.row_places.ref());
    found.row = std::ranges::find(places, found.row) - places.begin();
  }
  return tallies_.emplace(pivot_tallies{found, words[front_tally::negative],
                                        words[front_tally::boosted], words[front_tally::small],
                                        std::bit_cast<float>(words[front_tally::largest])});
}

void front_factors::accept_growth() {
  pivot_tallies now = tallies();
  if (now.first_fault.fault == pivot_fault::unstable_pivot) now.first_fault = {};
  tallies_ = now;
}

std::optional<found_pivots> front_factors::search(const matrix_ref& values, extent bytes,
                                                  search_effort effort,
                                                  const direct_options& options) {
  is_factored_ = false;
  if (border_) scale_entries(values);
  heap_ = {};
  // The margin is for rounding, which differs in the planned factorization. A pivot that only just
  // passed a lax test would fail with the next values, so the search is never lax.
  const double threshold = 2 * std::max(rule_.threshold, default_pivot_threshold);
  const double least =
      std::max({rule_.tolerance, rule_.boost, std::sqrt(smallest_normal_of(outline_.stored))});
  const std::optional<pivot_sequence> sequence =
      search_for_pivots(*exec_,
                        {fronts_, lists_, entries_, outline_.sides(), outline_.hermitian, threshold,
                         least, bytes - this->bytes(), effort},
                        options);
  if (!sequence) return std::nullopt;
  const pivot_sequence& found = *sequence;

  const index_list rows = inverse_of(download<std::int32_t>(*exec_, lists_.row_places.ref()));
  const index_list columns = inverse_of(download<std::int32_t>(*exec_, lists_.column_places.ref()));
  const list<double> scales = download_moduli(*exec_, base_scales_.ref());
  const std::int32_t n = rows.count();
  preparation::parts parts{index_list::filled(n), counting_up(n), list<double>::filled(n),
                           list<double>::filled(n)};
  index_list order;
  for (std::int32_t k = 0; k < n; ++k) {
    const std::size_t column = to_size(order.emplace_back(columns[found.columns[k]]));
    parts.row_order[column] = rows[found.rows[k]];
    parts.row_scales[column] = scales[found.rows[k]];
    parts.column_scales[column] = scales[(outline_.sides() - 1) * extent{n} + found.columns[k]];
  }
  return found_pivots{preparation(std::move(parts)), std::move(order), found.sizes};
}

list<double> front_factors::column_scales() const {
  const line_map map = map_of(true);
  const list<double> scales = download_moduli(*exec_, map.scales.ref());
  list<double> own;
  for (const std::int32_t place : download<std::int32_t>(*exec_, map.places.ref()))
    own.push_back(scales[map.first_scale + place]);
  return own;
}

front_factors::line_map front_factors::map_of(bool columns) const {
  return {columns ? lists_.column_places : lists_.row_places, scales_,
          columns ? (outline_.sides() - 1) * outline_.size : 0};
}

}  // namespace clsolve::detail
