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

/// Adds up a hash of each entry and its place, with one sign above the diagonal and the other
/// below. The sum is zero if they mirror each other exactly, and that takes no search for a mirror
/// image.
class mirror_checksum {
 public:
  void add(extent i, extent j, double value) {
    const auto place = static_cast<std::uint64_t>(std::min(i, j) << 32 | std::max(i, j));
    const std::uint64_t hash = mixed(mixed(mixed(place) ^ std::bit_cast<std::uint64_t>(value)));
    sum_ += (j > i ? hash : 0) - (j < i ? hash : 0);
  }
  bool is_zero() const { return sum_ == 0; }

 private:
  static std::uint64_t mixed(std::uint64_t bits) {
    bits = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15;
    return bits ^ bits >> 29;
  }

  std::uint64_t sum_ = 0;
};

template <class T>
void compare_with_mirror(const host_matrix<T>& a, const list<double>& diagonal,
                         matrix_facts& facts) {
  mirror<T> across(a);
  a.for_each([&](extent i, extent j, const T& value) {
    if (value == T() || !(facts.hermitian || facts.symmetric)) return;
    const T other = across(i, j);
    if (facts.hermitian && !mirrors(diagonal, i, j, value, other)) {
      facts.hermitian = false;
      facts.unmirrored = {i, j};
    }
    facts.symmetric = is_complex(element_type_of<T>())
                          ? facts.symmetric && mirrors(diagonal, i, j, value, other, false)
                          : facts.hermitian;
  });
}

/// 1 if it has the sign that an M-matrix has there, -1 if it has the other, and 0 if it is not
/// real.
template <class T>
int sign_in_m_matrix(const T& value, bool on_diagonal) {
  if (std::imag(value) != 0) return 0;
  return (std::real(value) > 0) == on_diagonal ? 1 : -1;
}

template <class T>
matrix_facts facts_of(const host_matrix<T>& a, index_base base) {
  require_square_and_finite(a, base);
  matrix_facts facts{.size = a.rows(), .symmetric = true};
  extent on_diagonal = 0;
  extent positive = 0;
  extent above = 0;
  extent below = 0;
  extent signs = 0;
  mirror_checksum checksum;
  auto diagonal = list<double>::filled(a.rows());
  auto in_row = diagonal;
  auto in_column = diagonal;
  a.for_each([&](extent i, extent j, const T& value) {
    if (value == T()) return;
    const double size = size_of_entry(value);
    above += j > i ? 1 : 0;
    below += j < i ? 1 : 0;
    signs += sign_in_m_matrix(value, i == j);
    checksum.add(i, j, double{std::real(value)});
    in_row[i] = std::max(in_row[i], size);
    in_column[j] = std::max(in_column[j], size);
    if (i != j) return;
    diagonal[i] = size;
    ++on_diagonal;
    positive += std::real(value) > 0 ? 1 : 0;
  });
  facts.nonzeros = above + on_diagonal + below;
  facts.lower_triangular = above == 0;
  facts.upper_triangular = below == 0;
  if (!checksum.is_zero() || is_complex(element_type_of<T>()))
    compare_with_mirror(a, diagonal, facts);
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
