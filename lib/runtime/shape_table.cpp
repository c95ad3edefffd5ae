#include <clsolve/shape_table.hpp>

#include "core/fail.hpp"
#include "core/view.hpp"
#include "runtime/transfer.hpp"

#include <algorithm>

namespace clsolve {

using namespace detail;

namespace {

struct owned_shapes : member_offsets {
  device_array array;
};

/// Checks member `number`, and fills in its defaults. The one before it ends at `end`.
varied_member complete(const member_shape& given, layout order, extent number, extent end) {
  const bool by_rows = order == layout::row_major;
  varied_member member{.offset = given.offset.value_or(end),
                       .length = by_rows ? given.cols : given.rows,
                       .lines = by_rows ? given.rows : given.cols};
  member.leading = given.leading.value_or(member.length);
  require(std::min(given.rows, given.cols) >= 0 && std::max(given.rows, given.cols) <= max_index,
          "member {} cannot be {} by {}", number, given.rows, given.cols);
  require(member.offset >= 0, "member {} has the offset {}", number, member.offset);
  require(member.leading >= member.length,
          "member {} is {} by {}, so its leading dimension cannot be {}", number, given.rows,
          given.cols, member.leading);
  checked({.rows = member.length,
           .cols = member.lines + 1,
           .col_stride = member.leading,
           .offset = member.offset});
  return member;
}

}  // namespace

shape_table::shape_table(const context& ctx, const std::vector<member_shape>& members,
                         layout order) {
  auto table = std::make_shared<owned_shapes>();
  std::vector<varied_member>& all = table->varied.emplace();
  // The stretch that each member surely fills.
  std::vector<footprint> filled;
  table->range = {0, -1};
  extent end = 0;
  for (const member_shape& given : members) {
    varied_member& m = all.emplace_back(complete(given, order, std::ssize(all), end));
    m.first_pivot = table->pivots;
    table->pivots += std::min(m.length, m.lines);
    end = m.offset + m.lines * m.leading;
    ref_.rows = std::max(ref_.rows, m.length);
    ref_.cols = std::max(ref_.cols, m.lines);
    if (m.length == 0 || m.lines == 0) continue;
    filled.push_back({m.offset, m.offset + m.length * (m.leading == m.length ? m.lines : 1) - 1});
    table->range.last = std::max(table->range.last, end - m.leading + m.length - 1);
  }
  std::ranges::sort(filled, {}, &footprint::first);
  const auto overlap = [](const footprint& a, const footprint& b) { return b.first <= a.last; };
  table->repeats = std::ranges::adjacent_find(filled, overlap) != filled.end();
  constexpr extent fields = sizeof(varied_member) / sizeof(extent);
  table->array = {ctx.executor(), element_type::int64, fields * std::ssize(all), all.data()};
  table->on_device = table->array.ref();

  ref_.col_stride = each_members_own;
  ref_.count = std::ssize(all);
  ref_.table = table.get();
  if (order == layout::row_major) ref_ = ref_.transposed();
  members_ = std::move(table);
}

extent shape_table::elements() const noexcept { return members_->range.last + 1; }
extent shape_table::pivots() const noexcept { return members_->pivots; }

}  // namespace clsolve
