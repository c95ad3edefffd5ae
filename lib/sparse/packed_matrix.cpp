#include "sparse/packed_matrix.hpp"

#include "codegen/snippets.hpp"
#include "codegen/sparse_families.hpp"
#include "runtime/transfer.hpp"

namespace clsolve::detail {
namespace {

program_key packed_key(element_type type, const matrix_ref& stored, bool bundled) {
  return {families::packed, type, {{"single", type != stored.type}, {"bundled", bundled}}};
}

/// GPU shape: whether there are rows enough to give each a single work-item.
bool rows_fill_device(const executor& exec, extent rows) {
  return rows >= 256 * extent{exec.profile().compute_units};
}

/// GPU shape: the work-items that share a list. Each has about eight entries of it, or as few as
/// two while the device has room for more work-items.
extent team_for(const executor& exec, const packed_pattern& lists) {
  const kernel_target target = exec.target(element_type::float32);
  const extent length = lists.entries() / std::max<extent>(lists.rows(), 1);
  extent team = 1;
  while (team < target.group(families::packed) &&
         ((team < target.profile.widest_team && 8 * team <= length) ||
          (2 * team <= length && !rows_fill_device(exec, lists.rows() * team / 2))))
    team *= 2;
  return team;
}

}  // namespace

void pack_values(const executor& exec, const csr_ref& a, cl_mem slices, cl_mem left, cl_mem right,
                 const matrix_ref& to) {
  const row_teams teams(exec, families::packed, a);
  launch(exec, packed_key(a.values.type, to, false), "pack_values", {teams.groups},
         {plain(a), a.rows, teams.team, slices, left, right, to.memory});
}

packed_matrix::packed_matrix(executor& exec, const csr_ref& a,
                             std::shared_ptr<const row_bundles> bundles, element_type type,
                             bool single_precision)
    : bundled_pattern(exec, a, std::move(bundles),
                      exec.target(type).cpu() || rows_fill_device(exec, a.rows)),
      // A product reads a full bundle's values at the last column too.
      values_(exec, single_precision ? single_type(type) : type,
              lists().places() * this->bundles().height + (masks() != nullptr ? bundle_rows : 0)) {
  ask_for_huge_pages(exec, values_);
}

void packed_matrix::take_values(const executor& exec, const csr_ref& a, cl_mem left,
                                cl_mem right) const {
  if (masks() == nullptr) return pack_values(exec, a, lists().slices(), left, right, values_.ref());
  launch_by_row(exec, packed_key(a.values.type, values_.ref(), true), "pack_bundles", a,
                bundles().members, bundles().count, bundles().height,
                lists().shape().offsets.memory, masks(), left, right, values_);
}

plain_csr packed_matrix::with_values(executor& exec, element_type type) const {
  plain_csr a = unpacked(exec);
  a.borrow_values(exec, type);
  const program_key key = packed_key(type, values_.ref(), masks() != nullptr);
  if (masks() == nullptr) {
    launch_by_row(exec, key, "unpack_values", a, a.rows, lists().slices(), values_);
  } else {
    launch_by_row(exec, key, "unpack_bundles", a, bundles().members, bundles().count,
                  bundles().height, lists().shape().offsets.memory, masks(), values_);
  }
  return a;
}

void packed_matrix::multiply(const executor& exec, const matrix_ref& y, const multiple& x,
                             const multiple& u, const multiple& b) const {
  if (y.empty()) return;
  const packed_pattern& stored = lists();
  const extent count = bundles().count - (rows() - y.rows) / bundles().height;
  const bool cpu = exec.target(y.type).cpu();
  const extent team = cpu || stored.slices() != nullptr ? 1 : team_for(exec, stored);
  const extent groups =
      groups_for(exec, families::packed, cpu ? rows() + shape().entries : stored.rows() * team);
  const extent items = groups * exec.target(y.type).group(families::packed);
  launch(exec, packed_key(y.type, values_.ref(), bundles().height > 1), "packed_product",
         {.x = groups,
          .barriers =
              ceil_div(stored.rows() * team, items) * bundles().height * team_sum_barriers(team)},
         {stored.shape().offsets.memory, stored.slices(), stored.anchors(), stored.columns(),
          argument(values_.ref().memory, values_.ref().rows), bundles().members, count,
          bundles().height, team, argument(y.type, x.factor), argument::array(x.vector),
          argument(y.type, u.factor), argument::array(u.vector), argument(y.type, b.factor),
          argument::array(b.vector), argument::array(y)});
}

}  // namespace clsolve::detail
