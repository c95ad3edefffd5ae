#include "solver/inspect.hpp"

#include "core/symmetry.hpp"
#include "graph/moduli.hpp"

namespace clsolve::detail {
namespace {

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
  extent on_diagonal = 0;
  extent positive_on_diagonal = 0;
  extent signs = 0;
  extent not_finite = 0;

  entry_tally operator+(const entry_tally& other) const {
    return {above + other.above,
            below + other.below,
            on_diagonal + other.on_diagonal,
            positive_on_diagonal + other.positive_on_diagonal,
            signs + other.signs,
            not_finite + other.not_finite};
  }
};

struct largest_entries {
  double in_row = 0;
  double in_column = 0;
};

struct part_of_tally {
  entry_tally counts;
  window<largest_entries> largest;
};

/// `diagonal` gets the sizes of those entries.
template <class T>
list<part_of_tally> tally_of(const host_matrix<T>& a, list<double>& diagonal) {
  return over_entries(a, [&](const some_rows<T>& for_each) {
    entry_tally own;
    window<largest_entries> largest = for_each.template reach<largest_entries>();
    for_each([&](extent i, extent j, const T& value) {
      if (value == T()) return;
      const double size = size_of_entry(value);
      own.above += j > i ? 1 : 0;
      own.below += j < i ? 1 : 0;
      own.signs += sign_in_m_matrix(value, i == j);
      own.not_finite += is_finite(value) ? 0 : 1;
      largest[i].in_row = std::max(largest[i].in_row, size);
      largest[j].in_column = std::max(largest[j].in_column, size);
      if (i != j) return;
      diagonal[i] = size;
      ++own.on_diagonal;
      own.positive_on_diagonal += std::real(value) > 0 ? 1 : 0;
    });
    return part_of_tally{own, std::move(largest)};
  });
}

/// What the largest entries of some rows and columns show.
struct size_tally {
  largest_entries least{HUGE_VAL, HUGE_VAL};
  largest_entries most;
  bool strong_diagonal = true;

  size_tally operator+(const size_tally& other) const {
    return {
        {std::min(least.in_row, other.least.in_row),
         std::min(least.in_column, other.least.in_column)},
        {std::max(most.in_row, other.most.in_row), std::max(most.in_column, other.most.in_column)},
        strong_diagonal && other.strong_diagonal};
  }
};

size_tally sizes_of(const list<part_of_tally>& parts, const list<double>& diagonal) {
  const list<size_tally> ranges = over_ranges(diagonal.count(), [&](extent first, extent last) {
    size_tally own;
    for (extent i = first; i < last; ++i) {
      largest_entries line;
      for (const part_of_tally& part : parts) {
        const auto [in_row, in_column] = part.largest.value_at(i);
        line = {std::max(line.in_row, in_row), std::max(line.in_column, in_column)};
      }
      own = own + size_tally{line, line, 10 * diagonal[i] >= std::max(line.in_row, line.in_column)};
    }
    return own;
  });
  return std::reduce(ranges.begin(), ranges.end());
}

template <class T>
matrix_facts facts_of(const host_matrix<T>& a, index_base base) {
  if (a.rows() != a.cols()) require_square_and_finite(a, base);
  auto diagonal = list<double>::filled(a.rows());
  entry_tally all;
  size_tally sizes;
  {
    const list<part_of_tally> parts = tally_of(a, diagonal);
    for (const part_of_tally& part : parts) all = all + part.counts;
    sizes = sizes_of(parts, diagonal);
  }
  if (all.not_finite > 0) require_square_and_finite(a, base);

  matrix_facts facts{a.rows(), all.above + all.on_diagonal + all.below, all.above == 0,
                     all.below == 0};
  const auto unmirrored = find_unmirrored(a, diagonal, true);
  facts.hermitian = !unmirrored;
  facts.unmirrored = unmirrored.value_or(facts.unmirrored);
  facts.symmetric =
      is_complex(element_type_of<T>()) ? !find_unmirrored(a, diagonal, false) : facts.hermitian;
  facts.full_diagonal = all.on_diagonal == a.rows();
  if (facts.full_diagonal && std::abs(all.signs) == facts.nonzeros)
    facts.m_matrix_sign = all.signs > 0 ? 1 : -1;
  facts.strong_diagonal = facts.full_diagonal && sizes.strong_diagonal;
  if (!facts.strong_diagonal && !facts.hermitian) facts.strong_diagonal = suits_diagonal_pivots(a);
  facts.positive_diagonal = all.positive_on_diagonal == a.rows();
  facts.badly_scaled = is_uneven(sizes.least.in_row, sizes.most.in_row) ||
                       is_uneven(sizes.least.in_column, sizes.most.in_column);
  return facts;
}

}  // namespace

matrix_facts inspect(const any_host_matrix& a, index_base base) {
  return std::visit([&](const auto& matrix) { return facts_of(matrix, base); }, a);
}

}  // namespace clsolve::detail
