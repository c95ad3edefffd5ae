#include "core/symmetry.hpp"

#include <utility>

namespace clsolve::detail {
namespace {

/// A number from 0 to 1 that looks random, by SplitMix64's mixing (Steele, Lea and Flood).
double scattered(extent position) {
  std::uint64_t bits = (to_size(position) + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ bits >> 30U) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ bits >> 27U) * 0x94d049bb133111ebU;
  return static_cast<double>(static_cast<std::int64_t>(bits >> 11U)) * 0x1p-53;
}

/// Freivalds's test: whether A and its mirror image take a random vector to the same one, well
/// within the noise that `mirrors` allows. It spares a search for each entry's image, which is most
/// of a cache miss.
template <class T>
bool is_plainly_mirrored(const host_matrix<T>& a, const list<double>& diagonal, bool hermitian) {
  using wide = std::conditional_t<std::is_floating_point_v<T>, double, std::complex<double>>;
  if (std::ranges::count(diagonal, 0.0) > 0) return false;
  auto weights = list<double>::filled(a.rows());
  over_ranges(a.rows(), [&](extent first, extent last) {
    for (extent i = first; i < last; ++i) weights[i] = (1 + scattered(i)) / std::sqrt(diagonal[i]);
  });
  // An entry that is far larger than the diagonal would hide the others in its sums' rounding.
  constexpr double largest_scaled = 1000;
  const list<window<wide>> parts = over_entries(a, [&](const some_rows<T>& for_each) {
    window<wide> differences = for_each.template reach<wide>();
    extent row = -1;
    wide in_row = 0;
    bool is_even = true;
    for_each([&](extent i, extent j, const T& value) {
      if (i != row && row >= 0) differences[row] += std::exchange(in_row, 0);
      row = i;
      is_even &= size_of_entry(value) * weights[i] * weights[j] <= largest_scaled;
      in_row += wide(value) * weights[j];
      differences[j] -= wide(mirror_image(value, hermitian)) * weights[i];
    });
    if (row >= 0) differences[row] += is_even ? in_row : wide(HUGE_VAL);
    return differences;
  });
  const list<extent> failures = over_ranges(a.rows(), [&](extent first, extent last) {
    extent count = 0;
    for (extent i = first; i < last; ++i) {
      wide sum = 0;
      for (const window<wide>& part : parts) sum += part.value_at(i);
      const double noise = mirror_noise(element_type_of<T>()) * std::sqrt(diagonal[i]);
      count += 16 * size_of_entry(sum) <= noise ? 0 : 1;
    }
    return count;
  });
  return std::reduce(failures.begin(), failures.end()) == 0;
}

struct mirror_search {
  std::optional<std::pair<extent, extent>> place;
  /// The entries below the diagonal, less those that one above it has met.
  extent unmet = 0;
};

/// Of the entries `below` the diagonal, or of the others.
template <class T>
list<mirror_search> search_triangle(const host_matrix<T>& a, const list<double>& diagonal,
                                    bool hermitian, bool below) {
  return over_entries(a, [&](const auto& for_each) {
    mirror<T> across(a);
    mirror_search found;
    for_each([&](extent i, extent j, const T& value) {
      if (found.place || value == T()) return;
      found.unmet += j < i ? 1 : 0;
      if ((j < i) != below) return;
      const T other = across(i, j);
      found.unmet -= j > i && other != T() ? 1 : 0;
      if (!mirrors(diagonal, i, j, value, other, hermitian)) found.place = {i, j};
    });
    return found;
  });
}

}  // namespace

template <class T>
std::optional<std::pair<extent, extent>> find_unmirrored(const host_matrix<T>& a,
                                                         const list<double>& diagonal,
                                                         bool hermitian) {
  if (is_plainly_mirrored(a, diagonal, hermitian)) return std::nullopt;
  // Those below the diagonal are looked at only if the ones above have not met them all.
  for (const bool below : {false, true}) {
    extent unmet = 0;
    for (const mirror_search& part : search_triangle(a, diagonal, hermitian, below)) {
      if (part.place) return part.place;
      unmet += part.unmet;
    }
    if (unmet == 0) break;
  }
  return std::nullopt;
}

template <class T>
bool suits_diagonal_pivots(const host_matrix<T>& a) {
  for (extent i = 0; i < a.rows(); ++i)
    if (diagonal_entry(a, i) == T()) return false;
  // Each pair that mirrors counts 2 for the matrix, and each entry that does not counts 9 against.
  const list<extent> scores = over_entries(a, [&](const auto& for_each) {
    mirror<T> across(a);
    extent score = 0;
    for_each([&](extent i, extent j, const T& value) {
      if (value != T() && i != j) score += j > i && across(i, j) != T() ? 11 : -9;
    });
    return score;
  });
  return std::reduce(scores.begin(), scores.end()) >= 0;
}

#define CLSOLVE_INSTANTIATE_SYMMETRY(T)                                                         \
  template std::optional<std::pair<extent, extent>> find_unmirrored(const host_matrix<T>&,      \
                                                                    const list<double>&, bool); \
  template bool suits_diagonal_pivots(const host_matrix<T>&);
CLSOLVE_INSTANTIATE_SYMMETRY(float)
CLSOLVE_INSTANTIATE_SYMMETRY(double)
CLSOLVE_INSTANTIATE_SYMMETRY(std::complex<float>)
CLSOLVE_INSTANTIATE_SYMMETRY(std::complex<double>)

}  // namespace clsolve::detail
