#include "sparse/scan.hpp"

#include "runtime/launch.hpp"

namespace clsolve::detail {

void scan(executor& exec, const program_key& key, const matrix_ref& numbers) {
  // Every work-item passes over its group's sums, which only a few numbers each are worth.
  const extent groups = groups_for(exec, families::analysis, ceil_div(numbers.rows, 8));
  const device_array sums(exec, element_type::int32, groups);
  const argument all(numbers.memory, numbers.rows);
  if (groups > 1)
    launch(exec, key, "sum_stretches", {.x = groups, .barriers = 1}, {all, numbers.rows, sums});
  launch(exec, key, "scan_stretches", {.x = groups, .barriers = 2}, {all, numbers.rows, sums});
}

void sort_positions(executor& exec, const program_key& key, const matrix_ref& keys, extent limit,
                    const matrix_ref& counters, device_array& order, device_array& spare) {
  const extent chunks = ceil_div(keys.rows, radix_chunk);
  const argument all(keys.memory, keys.rows);
  for (int shift = 0; shift == 0 || (limit - 1) >> shift > 0; shift += radix_bits) {
    cl_mem so_far = shift == 0 ? nullptr : order.ref().memory;
    clear(exec, key, counters);
    launch_loop(exec, key, "count_digits", chunks,
                {keys.rows, all, shift, so_far, counters.memory});
    scan(exec, key, counters);
    launch_loop(exec, key, "move_by_digit", chunks,
                {keys.rows, all, shift, so_far, counters.memory, spare});
    std::swap(order, spare);
  }
}

}  // namespace clsolve::detail
