#include "sparse/packed_pattern.hpp"

#include "codegen/sparse_families.hpp"
#include "runtime/transfer.hpp"
#include "sparse/scan.hpp"

namespace clsolve::detail {

packed_pattern::packed_pattern(executor& exec, const csr_ref& a, bool may_slice)
    : shape_(a), places_(a.entries), offsets_(kept_copy(exec, a.offsets)) {
  shape_.offsets = offsets_.ref();
  shape_.columns = shape_.values = {.type = element_type::int32};
  if (a.entries == 0) return;
  if (may_slice) find_slices(exec);
  find_anchors(exec, a);
  columns_ = {exec, element_type::int32, anchors() != nullptr ? ceil_div(places_, 2) : places_};
  ask_for_huge_pages(exec, columns_);
  const row_teams teams(exec, families::patterns, a);
  launch(exec, patterns_key(), "pack_columns", {teams.groups},
         {plain(a), a.rows, teams.team, slices_, anchors_, columns_});
}

void packed_pattern::find_slices(executor& exec) {
  const extent count = ceil_div(rows(), slice_rows);
  device_array sizes(exec, element_type::int32, count + 1);
  launch_loop(exec, patterns_key(), "measure_slices", count, {offsets_, rows(), count, sizes});
  const extent total = measure_rows(exec, sizes.ref()).total;
  // The end of a row by itself is a branch that costs as much as several entries.
  if (total > std::min(entries() + entries() / 3 + 6 * rows(), max_index - 1)) return;
  scan(exec, patterns_key(), sizes.ref());
  slices_ = std::move(sizes);
  places_ = total;
}

void packed_pattern::find_anchors(executor& exec, const csr_ref& a) {
  const extent count = ceil_div(a.rows, anchor_rows);
  anchors_ = {exec, element_type::int32, count};
  const scratch too_far(exec, element_type::int32, 1);
  clear(exec, patterns_key(), too_far.ref());
  const kernel_target target = exec.target(element_type::float32);
  const extent group = target.group(families::patterns);
  const extent team = std::min<extent>(target.profile.widest_team, group);
  const extent groups =
      groups_for(exec, families::patterns, target.cpu() ? a.entries : count * team);
  launch(exec, patterns_key(), "find_anchors",
         {.x = groups, .barriers = 2 * ceil_div(count * team, groups * group)},
         {offsets_, argument(a.columns.memory, a.entries), a.rows, count, team, anchors_,
          too_far.memory()});
  if (a.cols > UINT16_MAX && download<std::int32_t>(exec, too_far.ref())[0] != 0) anchors_ = {};
}

plain_csr packed_pattern::unpacked(executor& exec) const {
  plain_csr a(exec, shape_);
  if (anchors() == nullptr && slices() == nullptr) {
    a.columns = columns_.ref();
    return a;
  }
  a.borrow_columns(exec);
  const row_teams teams(exec, families::patterns, a);
  launch(exec, patterns_key(), "unpack_columns", {teams.groups},
         {offsets_, argument(a.columns.memory, a.entries), a.rows, teams.team, slices_, anchors_,
          columns_});
  return a;
}

}  // namespace clsolve::detail
