#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

namespace clsolve::detail {

/// The most rows, columns or sparse entries that a matrix can have.
inline constexpr std::int64_t max_count = std::numeric_limits<std::int32_t>::max();

/// How many rows or columns a file may claim beyond those that its entries could fill. Empty rows
/// take memory but no room in the file, so nothing else bounds what a tiny file can allocate.
inline constexpr std::int64_t max_empty_rows = std::int64_t{1} << 24;

/// A line of a file must be shorter than this many bytes.
inline constexpr std::size_t line_limit = std::size_t{1} << 20;

}  // namespace clsolve::detail
