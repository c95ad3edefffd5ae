#include "sparse/sparse_solve.hpp"

#include "sparse/teams.hpp"

namespace clsolve::detail {

sparse_triangle::sparse_triangle(executor& exec, element_type type, const pattern& a, bool upper,
                                 index_list* slots) {
  extent count = 0;
  for (std::int32_t row = 0; row < a.size(); ++row) count += a.side(row, upper).size();
  team = team_size(exec.tiles(type), a.size(), count);
  schedule plan = make_schedule(a, upper, exec.profile(), team);

  index_list row_starts(to_size(a.size()) + 1);
  index_list row_columns(to_size(count));
  index_list sources(to_size(count));
  if (slots != nullptr) slots->resize(plan.order.size());
  std::size_t next = 0;
  for (std::size_t slot = 0; slot < plan.order.size(); ++slot) {
    // The entry nearest the diagonal comes last, since its unknown is the last to be ready.
    const entry_range side = a.side(plan.order[slot], upper);
    for (std::int32_t k = 0; k < side.size(); ++k, ++next) {
      const std::int32_t entry = upper ? side.last - 1 - k : side.first + k;
      row_columns[next] = a.column(entry);
      sources[next] = a.source(entry);
    }
    row_starts[slot + 1] = static_cast<std::int32_t>(next);
    if (slots != nullptr) (*slots)[to_size(plan.order[slot])] = static_cast<std::int32_t>(slot);
  }

  stages = std::move(plan.stages);
  bounds = upload(exec, plan.bounds);
  order = upload(exec, plan.order);
  starts = upload(exec, row_starts);
  columns = upload(exec, row_columns);
  entries = gathered_values(exec, type, a, sources);
}

grid sparse_triangle::groups(const executor& exec, const stage& s, extent team_size) {
  if (exec.profile().shape == kernel_shape::cpu) return {s.parts};
  return {s.parts > 1 ? 1 : exec.groups_for(s.widest * team_size)};
}

void sparse_triangle::solve(executor& exec, cl_mem diagonal, const matrix_ref& b,
                            const matrix_ref& x) const {
  for (const stage& s : stages)
    exec.launch(
        {family::sparse_solve, x.type, {vectors_layout(b, x)}}, "sparse_solve",
        groups(exec, s, team),
        {bounds, s.first, s.parts, team, order, starts, columns, entries.values(), diagonal, b, x});
}

}  // namespace clsolve::detail
