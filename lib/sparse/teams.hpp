#pragma once

#include "codegen/tiles.hpp"
#include "core/view.hpp"

#include <algorithm>
#include <bit>

namespace clsolve::detail {

/// How many work-items share a row: enough that each has about two entries of an average one.
inline extent team_size(const tiles& t, extent rows, extent entries) {
  const auto wanted = static_cast<std::uint64_t>(entries / std::max<extent>(2 * rows, 1));
  return std::clamp<extent>(static_cast<extent>(std::bit_floor(wanted)), 1, t.widest_team);
}

/// The layout for a sparse kernel that reads one vector and writes another.
inline operand_layout vectors_layout(const matrix_ref& input, const matrix_ref& output) {
  return is_contiguous(input) && is_contiguous(output) ? operand_layout::column
                                                       : operand_layout::general;
}

}  // namespace clsolve::detail
