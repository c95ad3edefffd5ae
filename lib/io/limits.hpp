#pragma once

#include "core/numbers.hpp"

namespace clsolve::detail {

/// How many rows or columns a file may claim beyond those that its entries could fill. Empty rows
/// take memory but no space in the file, so nothing else bounds what a tiny file can allocate.
inline constexpr std::int64_t max_empty_rows = std::int64_t{1} << 24;

/// A line of a file must be shorter than this many bytes.
inline constexpr std::size_t line_limit = std::size_t{1} << 20;

}  // namespace clsolve::detail
