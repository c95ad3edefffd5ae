#include <clsolve/properties.hpp>

#include "core/entries.hpp"

namespace clsolve::detail {
namespace {

template <class T>
void find_symmetry(const host_matrix<T>& a, found_properties& found) {
  if (a.rows() != a.cols()) return;
  found.symmetric = found.hermitian = found.skew_symmetric = true;
  const list<double> diagonal = diagonal_sizes(a);
  mirror<T> across(a);
  a.for_each([&](extent i, extent j, const T& value) {
    if (value == T()) return;
    const T other = across(i, j);
    found.symmetric = found.symmetric && other == value;
    found.hermitian = found.hermitian && std::conj(other) == value;
    found.skew_symmetric = found.skew_symmetric && other == -value;
    if (!found.first_unmirrored && !mirrors(diagonal, i, j, value, other))
      found.first_unmirrored = {i, j};
  });
}

}  // namespace

template <class T>
found_properties find_properties(const host_matrix<T>& a) {
  struct row_totals {
    extent entries = 0;
    double diagonal = 0;
    double others = 0;
  };
  found_properties found;
  find_symmetry(a, found);
  list<row_totals> rows(to_size(a.rows()));
  a.for_each([&](extent i, extent j, const T& value) {
    if (value == T()) return;
    found.not_finite += std::isfinite(std::real(value)) && std::isfinite(std::imag(value)) ? 0 : 1;
    found.lower_bandwidth = std::max(found.lower_bandwidth, i - j);
    found.upper_bandwidth = std::max(found.upper_bandwidth, j - i);
    ++rows[i].entries;
    (i == j ? rows[i].diagonal : rows[i].others) += double{std::abs(value)};
  });
  // The slack forgives the rounding of a row that sums to zero.
  const double slack =
      std::max(1e-12, 4 * double{std::numeric_limits<decltype(std::abs(T()))>::epsilon()});
  for (extent i = 0; i < a.rows(); ++i) {
    const row_totals& row = rows[i];
    found.longest_row = std::max(found.longest_row, row.entries);
    found.empty_rows += row.entries == 0 ? 1 : 0;
    found.zero_diagonals += i < a.cols() && row.diagonal == 0 ? 1 : 0;
    found.dominant_rows += row.diagonal > 0 && row.diagonal >= row.others * (1 - slack) ? 1 : 0;
  }
  return found;
}

template found_properties find_properties(const host_matrix<float>&);
template found_properties find_properties(const host_matrix<double>&);
template found_properties find_properties(const host_matrix<std::complex<float>>&);
template found_properties find_properties(const host_matrix<std::complex<double>>&);

}  // namespace clsolve::detail
