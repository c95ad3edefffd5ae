#pragma once

#include "core/entries.hpp"

#include <optional>

namespace clsolve::detail {

/// The row and the column of an entry that fails `mirrors`, if there is one.
template <class T>
std::optional<std::pair<extent, extent>> find_unmirrored(const host_matrix<T>& a,
                                                         const list<double>& diagonal,
                                                         bool hermitian);

/// Whether the diagonal is full and the pattern nearly symmetric. Elimination then tends to
/// strengthen the diagonal, while a matching would add much fill.
template <class T>
bool suits_diagonal_pivots(const host_matrix<T>& a);

}  // namespace clsolve::detail
