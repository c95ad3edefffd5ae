#include "graph/moduli.hpp"

#include <algorithm>
#include <cmath>

namespace clsolve::detail {

/// Each sweep divides every row and column by the square root of its largest entry, which halves
/// the logarithm of the worst imbalance.
preparation equilibrate(const moduli& a) {
  constexpr double none = -std::numeric_limits<double>::infinity();
  auto rows = list<double>::filled(a.size());
  auto columns = rows;
  for (double worst = 1; worst > 0.25;) {
    auto in_row = list<double>::filled(a.size(), none);
    auto in_column = in_row;
    a.for_each([&](std::int32_t i, std::int32_t j, double log) {
      const double size = log + (rows[i] + columns[j]);
      in_row[i] = std::max(in_row[i], size);
      in_column[j] = std::max(in_column[j], size);
    });
    worst = 0;
    const auto correct = [&](double& exponent, double largest) {
      if (largest == none) return;
      exponent -= largest / 2;
      worst = std::max(worst, std::abs(largest));
    };
    for (std::int32_t i = 0; i < a.size(); ++i) {
      correct(rows[i], in_row[i]);
      correct(columns[i], in_column[i]);
    }
  }
  for (list<double>* side : {&rows, &columns})
    for (double& exponent : *side) exponent = a.scale(exponent);
  const preparation same(a.size());
  return preparation({same.row_order(), same.column_order(), std::move(rows), std::move(columns)});
}

}  // namespace clsolve::detail
