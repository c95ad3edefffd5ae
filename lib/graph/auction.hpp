#pragma once

#include "graph/moduli.hpp"

namespace clsolve::detail {

constexpr std::int32_t unmatched = -1;

/// Matches all but a few rows by Bertsekas's auction, with a margin that shrinks from round to
/// round. `rows` and `columns` are the logarithms of scales. It leaves the matched entries at 1,
/// and no other more than a ten-thousandth above that.
void hold_auctions(const moduli& a, list<double>& rows, list<double>& columns, index_list& row_of,
                   index_list& column_of);

}  // namespace clsolve::detail
