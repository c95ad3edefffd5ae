#include "solver/inspect.hpp"

#include "core/entries.hpp"
#include "graph/moduli.hpp"

namespace clsolve::detail {
namespace {

bool are_uneven(const list<double>& sizes) {
  if (sizes.empty()) return false;
  const auto [least, greatest] = std::ranges::minmax(sizes);
  return is_uneven(least, greatest);
}

template <class T>
matrix_facts facts_of(const host_matrix<T>& a, index_base base) {
  require_square_and_finite(a, base);
  matrix_facts facts{.size = a.rows(), .symmetric = true};
  extent on_diagonal = 0;
  extent positive = 0;
  const list<double> diagonal = diagonal_sizes(a);
  mirror<T> across(a);
  auto in_row = list<double>::filled(a.rows());
  auto in_column = in_row;
  a.for_each([&](extent i, extent j, const T& value) {
    if (value == T()) return;
    ++facts.nonzeros;
    facts.lower_triangular = facts.lower_triangular && j <= i;
    facts.upper_triangular = facts.upper_triangular && j >= i;
    if (facts.hermitian && !mirrors(diagonal, i, j, value, across(i, j))) {
      facts.hermitian = false;
      facts.unmirrored = {i, j};
    }
    facts.symmetric = is_complex(element_type_of<T>())
                          ? facts.symmetric && mirrors(diagonal, i, j, value, across(i, j), false)
                          : facts.hermitian;
    in_row[i] = std::max(in_row[i], size_of_entry(value));
    in_column[j] = std::max(in_column[j], size_of_entry(value));
    on_diagonal += i == j ? 1 : 0;
    positive += i == j && std::real(value) > 0 ? 1 : 0;
  });
  facts.full_diagonal = on_diagonal == a.rows();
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
