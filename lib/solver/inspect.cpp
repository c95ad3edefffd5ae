#include "solver/inspect.hpp"

#include "core/symmetry.hpp"
#include "graph/moduli.hpp"

namespace clsolve::detail {
namespace {

bool are_uneven(const list<double>& sizes) {
  if (sizes.empty()) return false;
  const auto [least, greatest] = std::ranges::minmax(sizes);
  return is_uneven(least, greatest);
}

/// 1 if it has the sign that an M-matrix has there, -1 if it has the other, and 0 if it is not
/// real.
template <class T>
int sign_in_m_matrix(const T& value, bool on_diagonal) {
  if (std::imag(value) != 0) return 0;
  return (std::real(value) > 0) == on_diagonal ? 1 : -1;
}

/// Of some rows' entries, other than zeros.
struct entry_tally {
  extent above = 0;
  extent below = 0;
  extent signs = 0;
  bool is_finite = true;
  list<double> in_column;
};

/// `in_row` gets the size of each row's largest entry.
template <class T>
entry_tally tally_of(const host_matrix<T>& a, list<double>& in_row) {
  list<entry_tally> parts = over_entries(a, [&](const auto& for_each) {
    entry_tally own{.in_column = list<double>::filled(a.rows())};
    for_each([&](extent i, extent j, const T& value) {
      if (value == T()) return;
      const double size = size_of_entry(value);
      own.above += j > i ? 1 : 0;
      own.below += j < i ? 1 : 0;
      own.signs += sign_in_m_matrix(value, i == j);
      own.is_finite &= is_finite(value);
      in_row[i] = std::max(in_row[i], size);
      own.in_column[j] = std::max(own.in_column[j], size);
    });
    return own;
  });
  entry_tally all = std::move(parts.back());
  parts.pop_back();
  for (const entry_tally& part : parts) {
    all = {all.above + part.above, all.below + part.below, all.signs + part.signs,
           all.is_finite && part.is_finite, std::move(all.in_column)};
    for (extent j = 0; j < a.rows(); ++j)
      all.in_column[j] = std::max(all.in_column[j], part.in_column[j]);
  }
  return all;
}

template <class T>
matrix_facts facts_of(const host_matrix<T>& a, index_base base) {
  if (a.rows() != a.cols()) require_square_and_finite(a, base);
  auto in_row = list<double>::filled(a.rows());
  const auto [above, below, signs, is_all_finite, in_column] = tally_of(a, in_row);
  if (!is_all_finite) require_square_and_finite(a, base);
  const list<double> diagonal = diagonal_sizes(a);
  const extent on_diagonal = a.rows() - std::ranges::count(diagonal, 0.0);
  extent positive = 0;
  for (extent i = 0; i < a.rows(); ++i) positive += std::real(diagonal_entry(a, i)) > 0 ? 1 : 0;

  matrix_facts facts{a.rows(), above + on_diagonal + below, above == 0, below == 0};
  const auto unmirrored = find_unmirrored(a, diagonal, true);
  facts.hermitian = !unmirrored;
  facts.unmirrored = unmirrored.value_or(facts.unmirrored);
  facts.symmetric =
      is_complex(element_type_of<T>()) ? !find_unmirrored(a, diagonal, false) : facts.hermitian;
  facts.full_diagonal = on_diagonal == a.rows();
  if (facts.full_diagonal && std::abs(signs) == facts.nonzeros)
    facts.m_matrix_sign = signs > 0 ? 1 : -1;
  facts.strong_diagonal = facts.full_diagonal;
  for (extent i = 0; i < a.rows() && facts.strong_diagonal; ++i)
    facts.strong_diagonal = 10 * diagonal[i] >= std::max(in_row[i], in_column[i]);
  if (!facts.strong_diagonal && !facts.hermitian) facts.strong_diagonal = suits_diagonal_pivots(a);
  facts.positive_diagonal = positive == a.rows();
  facts.badly_scaled = are_uneven(in_row) || are_uneven(in_column);
  return facts;
}

}  // namespace

matrix_facts inspect(const any_host_matrix& a, index_base base) {
  return std::visit([&](const auto& matrix) { return facts_of(matrix, base); }, a);
}

}  // namespace clsolve::detail
