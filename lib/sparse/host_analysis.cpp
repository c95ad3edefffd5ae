#include "sparse/analysis.hpp"

namespace clsolve::detail {
namespace {

/// A triangle's columns in the order of its slots, as `number` gives them.
template <class Numbering>
device_array upload_columns(executor& exec, const pattern& a, const schedule& plan, bool upper,
                            extent entries, Numbering number) {
  device_array columns(exec, element_type::int32, entries);
  fill_on_host(exec, columns.ref(), [&](void* memory) {
    auto* next = static_cast<std::int32_t*>(memory);
    for (std::int32_t slot = 0; slot < a.size(); ++slot)
      for (const std::int32_t column : a.side(plan.row(slot), upper)) *next++ = number(column);
  });
  return columns;
}

sparse_triangle triangle_of(executor& exec, element_type type, const pattern& a, bool upper,
                            int area) {
  const schedule plan = make_schedule(a, upper, exec.target(type), area);
  const index_list slots = inverse_of(plan.order);
  auto starts = index_list::filled(a.size() + 1);
  for (std::int32_t slot = 0; slot < a.size(); ++slot)
    starts[slot + 1] =
        starts[slot] + static_cast<std::int32_t>(a.side(plan.row(slot), upper).size());

  triangle_arrays arrays{device_copy(exec, plan.order), device_copy(exec, slots),
                         device_copy(exec, starts),
                         upload_columns(exec, a, plan, upper, starts.back(), std::identity())};
  if (plan.solves_by_slot() && area == 1)
    arrays.column_slots = upload_columns(exec, a, plan, upper, starts.back(),
                                         [&](std::int32_t column) { return slots[column]; });
  return {exec, type, upper, plan, std::move(arrays), [&] { return needs_of(plan, a, upper); },
          area};
}

}  // namespace

analysis analyse_on_host(executor& exec, element_type type, const pattern& a,
                         std::initializer_list<triangle_side> sides, int area) {
  analysis made{{device_copy(exec, a.diagonals), device_copy(exec, a.sources),
                 device_copy(exec, a.duplicates)},
                {},
                a.first_missing_diagonal()};
  for (const triangle_side side : sides)
    made.triangles.push_back(triangle_of(exec, type, a, side == triangle_side::upper, area));
  return made;
}

}  // namespace clsolve::detail
