#include "sparse/compact_triangle.hpp"

namespace clsolve::detail {

compact_triangle::compact_triangle(executor& exec, const sparse_triangle& t)
    : pattern_(exec, t.solved_pattern()),
      values_(exec, single_type(t.values().type), t.values().rows),
      reciprocals_(exec, t.values().type, t.upper() ? 0 : pattern_.rows()) {
  ask_for_huge_pages(exec, values_);
}

void compact_triangle::take_values(executor& exec, const sparse_triangle& t,
                                   const matrix_ref& pivots, const device_array& overflow) {
  t.run_unordered(
      exec,
      {families::sptrsv, pivots.type, {{"strided", false}, {"compact", true}, {"wide", is_wide()}}},
      "compact_values", t.upper(), t.solves_by_slot(), pivots.memory, values_, reciprocals_,
      overflow);
}

}  // namespace clsolve::detail
