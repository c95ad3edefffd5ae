#include "sparse/bundled_pattern.hpp"

#include "codegen/sparse_families.hpp"

namespace clsolve::detail {

extent bundle_height(extent node_size) {
  extent height = bundle_rows;
  while (node_size % height != 0) --height;
  return height;
}

bundled_pattern::bundled_pattern(executor& exec, const csr_ref& a,
                                 std::shared_ptr<const row_bundles> bundles, bool may_slice)
    : shape_(a), bundles_(std::move(bundles)) {
  shape_.columns = shape_.values = {.type = element_type::int32};
  if (const std::optional<plain_csr> shared = shared_columns(exec, a)) {
    lists_ = {exec, *shared};
    offsets_ = kept_copy(exec, a.offsets);
    shape_.offsets = offsets_.ref();
  } else {
    bundles_ = std::make_shared<row_bundles>(a.rows);
    lists_ = {exec, a, may_slice};
    shape_ = lists_.shape();
  }
}

std::optional<plain_csr> bundled_pattern::shared_columns(executor& exec, const csr_ref& a) {
  const row_bundles& all = *bundles_;
  if (all.height == 1 || a.entries == 0) return std::nullopt;
  plain_csr shared(exec, all.count, a.cols);
  const auto run = [&] {
    launch_by_row(exec, patterns_key(), "share_columns", a, all.members, all.count, all.height,
                  shared.offsets.memory, shared.columns.memory, masks_);
  };
  run();
  if (!shared.place_rows(exec, (a.entries + a.entries / 3) / all.height)) return std::nullopt;
  masks_ = {exec, element_type::int32, ceil_div(shared.entries, 4)};
  run();
  return shared;
}

plain_csr bundled_pattern::unpacked(executor& exec) const {
  plain_csr lists = lists_.unpacked(exec);
  if (masks() == nullptr) return lists;
  plain_csr a(exec, shape_);
  a.borrow_columns(exec);
  launch(exec, patterns_key(), "unshare_columns",
         {row_teams(exec, families::patterns, a, max_index).groups},
         {plain(lists), bundles_->members, bundles_->count, bundles_->height, masks_, offsets_,
          argument(a.columns.memory, a.entries)});
  return a;
}

}  // namespace clsolve::detail
