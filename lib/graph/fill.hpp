#pragma once

#include "sparse/pattern.hpp"

namespace clsolve::detail {

/// The pattern of the factors with `level` levels of fill, whose new entries have no source. The
/// largest `int` means all of them. It gives up, and returns nothing, as soon as it has more than
/// `most_entries`.
std::optional<pattern> with_fill(pattern a, int level, extent most_entries);

}  // namespace clsolve::detail
