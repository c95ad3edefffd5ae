#include "sparse/spgemm.hpp"

#include <clsolve/csr_matrix.hpp>

#include "core/fail.hpp"
#include "runtime/validation.hpp"

namespace clsolve::detail {
namespace {

/// The words that all the groups' tables, or their arrays for every column, may take together.
constexpr extent table_budget = extent{1} << 25;

/// About how many multiply-adds the product has, as `launch_work` counts them.
double work_of_product(const csr_ref& a, const csr_ref& b) {
  return work_of(element_work, a.entries, ceil_div(b.entries, std::max<extent>(b.rows, 1)));
}

/// CPU shape: Gustavson's method, whose groups each have arrays as long as a row.
struct dense_rows {
  dense_rows(const executor& exec, const csr_ref& a, const csr_ref& b)
      : tasks(std::clamp<extent>(
            static_cast<extent>(work_of_product(a, b) / element_work) / exec.profile().task_size, 1,
            256 * extent{exec.profile().compute_units})),
        groups(std::min(
            {tasks, extent{exec.profile().compute_units}, ceil_div(table_budget, b.cols + 1)})) {}

  /// They do not if most columns are empty.
  static bool suit(const executor& exec, const csr_ref& b) {
    return exec.target(element_type::float32).cpu() && b.cols <= 4 * b.entries + 4096;
  }
  /// A launch by tickets is never split.
  grid launched() const { return {.x = groups, .work = 0}; }

  extent tasks;
  extent groups;
};

bool mark_columns(executor& exec, const csr_ref& a, const csr_ref& b, plain_csr& c, extent most) {
  const dense_rows plan(exec, a, b);
  const scratch marks(exec, element_type::int32, plan.groups * (2 * b.cols + 1));
  // Few products have more entries than this, and large operands with long rows give far fewer.
  const extent operands = a.entries + b.entries;
  const extent share =
      std::min(3 * operands / 2, std::max({32 * a.rows, operands / 3, extent{1} << 22})) /
      plan.tasks;
  const scratch pool(exec, element_type::int32, plan.tasks * share);
  const auto run = [&] {
    launch(exec, patterns_key(), "mark_columns", plan.launched(),
           {plain(a), plain(b), a.rows, b.cols, plan.tasks, exec.workspace().ticket_counter(exec),
            marks.memory(), pool.memory(), share, c.offsets.memory, c.columns.memory});
  };
  run();
  if (!c.place_rows(exec, most)) return false;
  if (c.entries > 0) run();
  return true;
}

bool hash_columns(executor& exec, const csr_ref& a, const csr_ref& b, plain_csr& c, extent most) {
  const scratch bounds(exec, element_type::int32, a.rows + 1);
  launch_by_row(exec, patterns_key(), "bound_rows", a, plain(b), a.rows, b.cols, bounds.memory());
  const extent capacity = 2 * measure_rows(exec, bounds.ref()).longest + 1;
  const extent group = exec.target(element_type::float32).group(families::patterns);
  const row_teams teams(exec, families::patterns, a, 1);
  // Where few tables fit, larger teams keep the groups busy.
  extent team = teams.team;
  while (team < group && teams.groups * (group / team) * capacity > table_budget) team *= 2;
  const extent groups = std::min(teams.groups, ceil_div(table_budget, group / team * capacity));
  const scratch tables(exec, element_type::int32, groups * (group / team) * capacity);
  const auto run = [&](cl_mem places) {
    launch(exec, patterns_key(), "hash_columns",
           {.x = groups,
            .work = work_of_product(a, b),
            .barriers = 2 * ceil_div(a.rows * team, groups * group)},
           {plain(a), plain(b), a.rows, bounds.memory(), team, tables.memory(), capacity, places,
            c.columns.memory});
  };
  clear(exec, patterns_key(), c.offsets);
  run(c.offsets.memory);
  if (!c.place_rows(exec, most)) return false;
  run(kept_copy(exec, c.offsets).ref().memory);
  return true;
}

void check_factors(const executor& exec, const csr_ref& a, const csr_ref& b) {
  check_arrays(exec, a);
  check_arrays(exec, b);
  require(a.cols == b.rows, "A is {} by {}, so B must have {} rows, but it has {}", a.rows, a.cols,
          a.cols, b.rows);
}

}  // namespace

std::optional<plain_csr> product_pattern(executor& exec, const csr_ref& a, const csr_ref& b,
                                         row_order order, extent most_entries) {
  plain_csr c(exec, a.rows, b.cols);
  const bool dense = dense_rows::suit(exec, b);
  if (!(dense ? mark_columns : hash_columns)(exec, a, b, c, most_entries)) return std::nullopt;
  if (order == row_order::sorted || !dense || !dense_rows::suit(exec, c)) sort_pattern(exec, c);
  return c;
}

void multiply_values(executor& exec, const csr_ref& a, const csr_ref& b, const csr_ref& c,
                     column_runs runs, cl_mem disorder) {
  if (c.entries == 0) return;
  const program_key key(families::spgemm, c.values.type);
  if (dense_rows::suit(exec, b)) {
    const dense_rows plan(exec, a, b);
    const scratch sums(exec, key.scalar, plan.groups * b.cols);
    return launch(exec, key, "add_products", plan.launched(),
                  {plain(a), plain(b), plain(c), c.rows, c.cols, runs.in_b, plan.tasks,
                   exec.workspace().ticket_counter(exec), sums.memory()});
  }
  extent run = longest_run;
  while (run > 1 && runs.in_c % run != 0) run /= 2;
  const extent team =
      std::min<extent>(static_cast<extent>(std::bit_ceil(to_size(c.entries / run / c.rows))),
                       exec.target(key.scalar).group(families::spgemm));
  const extent elements = exec.target(key.scalar).cpu() ? c.rows + c.entries : c.rows * team;
  launch(exec, key, "search_products",
         {.x = groups_for(exec, families::spgemm, elements),
          .work = work_of(element_work, c.entries / run, ceil_div(a.entries, a.rows))},
         {plain(a), plain(b), plain(c), c.rows, team, run, disorder});
}

void multiply_any_rows(executor& exec, const csr_ref& a, const csr_ref& b, const csr_ref& c) {
  const scratch disorder(exec, element_type::int32, 1);
  if (!dense_rows::suit(exec, b)) find_disorder(exec, {b, c}, disorder.ref());
  multiply_values(exec, a, b, c, {}, disorder.memory());
}

plain_csr block_pattern(executor& exec, const csr_ref& a, extent size) {
  plain_csr joined(exec, a.rows / size, a.cols);
  joined.columns = a.columns;
  joined.entries = a.entries;
  plain_csr to_blocks(exec, a.cols, a.cols / size);
  to_blocks.entries = a.cols;
  to_blocks.borrow_columns(exec);
  if (a.rows > 0)
    launch_loop(exec, patterns_key(), "prepare_blocks", a.cols,
                {a.offsets.memory, joined.rows, a.cols, size, joined.offsets.memory,
                 to_blocks.offsets.memory, to_blocks.columns.memory});
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): it has no more entries than A.
  return *product_pattern(exec, joined, to_blocks, row_order::sorted);
}

void fill_blocks(const executor& exec, const csr_ref& a, const csr_ref& blocks, extent size) {
  launch_by_row(exec, {families::spgemm, a.values.type}, "fill_blocks", a, plain(blocks), a.rows,
                size);
}

owned_csr owned_csr::product_of(executor& exec, const csr_ref& a, const csr_ref& b) {
  check_factors(exec, a, b);
  const plain_csr left(exec, a);
  const plain_csr right(exec, b);
  const std::optional<plain_csr> found = product_pattern(exec, left, right, row_order::sorted);
  if (!found) fail(error_code::unsupported, "a product is limited to {} entries", max_index);
  owned_csr c;
  c.rows_ = a.rows;
  c.cols_ = b.cols;
  c.longest_row_ = found->longest_row;
  c.offsets_ = kept_copy(exec, found->offsets);
  c.columns_ = kept_copy(exec, found->columns);
  c.values_ = {exec, a.values.type, found->entries};
  multiply_any_rows(exec, left, right, c.ref());
  return c;
}

void checked_spgemm(executor& exec, const csr_ref& a, const csr_ref& b, const csr_ref& c) {
  check_factors(exec, a, b);
  check_arrays(exec, c);
  require(c.rows == a.rows && c.cols == b.cols, "A B is {} by {}, but C is {} by {}", a.rows,
          b.cols, c.rows, c.cols);
  check_output(exec, c.values, "C's array of values");
  require_distinct(a.values, c.values, "the values of A and C");
  require_distinct(b.values, c.values, "the values of B and C");
  multiply_any_rows(exec, plain_csr(exec, a), plain_csr(exec, b), plain_csr(exec, c));
}

}  // namespace clsolve::detail
