#include "core/fail.hpp"
#include "sparse/check_csr.hpp"

#include <bit>

namespace clsolve::detail {
namespace {

/// Launches the kernels whose first arguments are `ENTRIES`.
struct sorter {
  executor& exec;
  const csr_ref& a;
  const matrix_ref& origins;
  const tiles& t = exec.tiles(a.values.type);
  program_key key = csr_key(family::sort_rows, a);

  template <class... More>
  void operator()(std::string_view kernel, extent groups, const More&... more) const {
    exec.launch(key, kernel, {groups},
                {a.offsets, a.rows, base_of(a), a.columns, a.values, origins, more...});
  }
};

void sort_on_cpu(const sorter& launch) {
  const csr_ref& a = launch.a;
  const extent tasks = launch.exec.groups_for(a.rows + a.entries);
  const extent room = a.longest_row * tasks < a.entries ? a.longest_row : 0;
  extent spare = room > 0 ? room * tasks : a.entries;
  // The network needs a column and a position in one 32-bit key.
  const bool keys_fit = a.cols + base_of(a) <= (extent{1} << 32) / launch.t.short_row;
  const extent short_row = keys_fit ? launch.t.short_row : 1;
  if (a.longest_row <= short_row) spare = 0;
  const scratch keys(launch.exec, element_type::int64, 2 * spare);
  const scratch values(launch.exec, a.values.type, spare);
  launch("sort_rows", tasks, short_row, room, keys.memory(), values.memory());
}

void sort_long_rows(const sorter& launch, cl_mem lists, extent groups) {
  const csr_ref& a = launch.a;
  const scratch first_keys(launch.exec, element_type::int64, a.entries);
  const scratch second_keys(launch.exec, element_type::int64, a.entries);
  const scratch values(launch.exec, a.values.type, a.entries);
  cl_mem keys = first_keys.memory();
  cl_mem merged = second_keys.memory();
  launch("list_runs", groups, lists);
  launch("sort_runs", groups, lists, sort_classes(launch.t) + 1, launch.t.sort_tile, keys);
  for (extent width = launch.t.sort_tile; width < a.longest_row; width *= 2) {
    launch("merge_runs", groups, lists, width, keys, merged);
    std::swap(keys, merged);
  }
  launch("hold_values", groups, lists, values.memory());
  launch("place_values", groups, lists, keys, values.memory());
}

void sort_on_gpu(const sorter& launch) {
  const csr_ref& a = launch.a;
  const tiles& t = launch.t;
  const bool all_short = a.longest_row <= t.short_row;
  // The lists of the classes halve, and a long row has at most one run that is not full.
  const extent listed =
      sort_classes(t) + 2 + 2 * (a.entries / t.short_row + a.entries / t.sort_tile);
  if (!all_short && listed > max_index)
    fail(error_code::unsupported, "a matrix of {} entries is too large to sort", a.entries);
  const scratch lists(launch.exec, element_type::int64, all_short ? 0 : listed);
  if (!all_short) launch.exec.launch(launch.key, "empty_lists", {}, {lists.memory(), a.entries});
  launch("sort_short_rows", launch.exec.groups_for(a.rows), lists.memory());

  const extent groups = launch.exec.groups_for(a.entries * t.group / t.sort_tile);
  for (int k = 0; k < sort_classes(t) && t.short_row << k < a.longest_row; ++k)
    launch("sort_runs", groups, lists.memory(), k, 2 * t.short_row << k, cl_mem{});
  if (a.longest_row > t.sort_tile) sort_long_rows(launch, lists.memory(), groups);
}

}  // namespace

void sort_rows(executor& exec, const csr_ref& a, const std::optional<matrix_ref>& origins) {
  check_arrays(exec, a);
  exec.check_output(a.columns, "the array of columns");
  exec.check_output(a.values, "the array of values");
  const matrix_ref wanted = origins.value_or(matrix_ref{});
  const sorter launch{exec, a, wanted};
  if (origins) {
    require(wanted.type == a.columns.type, "the permutation must have the columns' index type");
    require(wanted.rows >= a.entries && is_contiguous(wanted),
            "the permutation must be contiguous and have room for {} entries", a.entries);
    exec.check_output(wanted, "the permutation");
    require_distinct(a.columns, wanted, "the columns and the permutation");
    require_distinct(a.offsets, wanted, "the offsets and the permutation");
    exec.launch(launch.key, "number_entries", {exec.groups_for(a.entries)}, {a.entries, wanted});
  }
  if (a.longest_row > 1) (launch.t.cpu ? sort_on_cpu : sort_on_gpu)(launch);
}

}  // namespace clsolve::detail
