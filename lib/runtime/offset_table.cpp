#include <clsolve/offset_table.hpp>

#include "core/fail.hpp"
#include "runtime/transfer.hpp"
#include "runtime/validation.hpp"

#include <algorithm>

namespace clsolve {

using namespace detail;

namespace {

struct owned_offsets : member_offsets {
  device_array array;
};

std::vector<extent> read_offsets(const executor& exec, const matrix_ref& offsets) {
  require(is_contiguous(offsets), "the offsets must be contiguous");
  check_input(exec, offsets, "the array of offsets");
  return download<extent>(exec, offsets);
}

}  // namespace

offset_table::offset_table(const context& ctx, const std::vector<extent>& offsets) {
  auto table = std::make_shared<owned_offsets>();
  table->array = {ctx.executor(), element_type::int64, std::ssize(offsets), offsets.data()};
  table->on_device = table->array.ref();
  if (!offsets.empty()) {
    std::vector<extent> sorted = offsets;
    std::ranges::sort(sorted);
    table->range = {sorted.front(), sorted.back()};
    table->repeats = std::ranges::adjacent_find(sorted) != sorted.end();
  }
  offsets_ = std::move(table);
}

offset_table::offset_table(const context& ctx, const vector_view<const extent>& offsets)
    : offset_table(ctx, read_offsets(ctx.executor(), offsets.ref())) {}

extent offset_table::size() const noexcept { return offsets_->on_device.rows; }

}  // namespace clsolve
