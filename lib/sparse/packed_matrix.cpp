#include "sparse/packed_matrix.hpp"

#include "codegen/snippets.hpp"
#include "sparse/scan.hpp"

namespace clsolve::detail {
namespace {

program_key packed_key(element_type type, const matrix_ref& stored) {
  return {families::packed, type, {{"single", type != stored.type}}};
}

/// GPU shape: whether there are rows enough to give each a single work-item.
bool rows_fill_device(const executor& exec, extent rows) {
  return rows >= 256 * extent{exec.profile().compute_units};
}

}  // namespace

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
  launch_loop(
      exec, patterns_key(), "find_anchors",
      exec.target(element_type::float32).cpu() ? a.entries : count,
      {offsets_, argument(a.columns.memory, a.entries), a.rows, count, anchors_, too_far.memory()});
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

void pack_values(const executor& exec, const csr_ref& a, cl_mem slices, cl_mem left, cl_mem right,
                 const matrix_ref& to) {
  const row_teams teams(exec, families::packed, a);
  launch(exec, packed_key(a.values.type, to), "pack_values", {teams.groups},
         {plain(a), a.rows, teams.team, slices, left, right, to.memory});
}

packed_matrix::packed_matrix(executor& exec, const csr_ref& a, element_type type,
                             bool single_precision)
    : packed_pattern(exec, a, exec.target(type).cpu() || rows_fill_device(exec, a.rows)),
      values_(exec, single_precision ? single_type(type) : type, places()) {
  ask_for_huge_pages(exec, values_);
}

void packed_matrix::multiply(const executor& exec, const matrix_ref& y, const multiple& x,
                             const multiple& u, const multiple& b) const {
  const row_teams teams(exec, families::packed, shape(), slices() != nullptr ? max_index : 2);
  const extent items = teams.groups * exec.target(y.type).group(families::packed);
  launch(exec, packed_key(y.type, values_.ref()), "packed_product",
         {.x = teams.groups,
          .barriers = ceil_div(rows() * teams.team, items) * team_sum_barriers(teams.team)},
         {shape().offsets.memory, slices(), anchors(), columns(),
          argument(values_.ref().memory, places()), rows(), teams.team, argument(y.type, x.factor),
          argument::array(x.vector), argument(y.type, u.factor), argument::array(u.vector),
          argument(y.type, b.factor), argument::array(b.vector), argument::array(y)});
}

}  // namespace clsolve::detail
