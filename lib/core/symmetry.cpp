#include "core/symmetry.hpp"

#include <random>
#include <utility>

namespace clsolve::detail {
namespace {

/// Freivalds's test: whether A and its mirror image take a random vector to the same one, well
/// within the noise that `mirrors` allows. It spares a search for each entry's image, which is most
/// of a cache miss.
template <class T>
bool is_plainly_mirrored(const host_matrix<T>& a, const list<double>& diagonal, bool hermitian) {
  using wide = std::conditional_t<std::is_floating_point_v<T>, double, std::complex<double>>;
  if (std::ranges::count(diagonal, 0.0) > 0) return false;
  std::minstd_rand random;  // NOLINT(*-random-generator-seed): the same input gives the same result
  list<double> weights = diagonal;
  for (double& weight : weights)
    weight = (1 + static_cast<double>(random()) / std::minstd_rand::modulus) / std::sqrt(weight);
  // An entry that is far larger than the diagonal would hide the others in its sums' rounding.
  constexpr double largest_scaled = 1000;
  const list<list<wide>> parts = over_entries(a, [&](const auto& for_each) {
    auto differences = list<wide>::filled(a.rows());
    extent row = 0;
    wide in_row = 0;
    bool is_even = true;
    for_each([&](extent i, extent j, const T& value) {
      if (i != row) differences[std::exchange(row, i)] += std::exchange(in_row, 0);
      is_even &= size_of_entry(value) * weights[i] * weights[j] <= largest_scaled;
      in_row += wide(value) * weights[j];
      differences[j] -= wide(mirror_image(value, hermitian)) * weights[i];
    });
    if (a.rows() > 0) differences[row] += is_even ? in_row : wide(HUGE_VAL);
    return differences;
  });
  for (extent i = 0; i < a.rows(); ++i) {
    wide sum = 0;
    for (const list<wide>& part : parts) sum += part[i];
    if (!(16 * size_of_entry(sum) <= mirror_noise(element_type_of<T>()) * std::sqrt(diagonal[i])))
      return false;
  }
  return true;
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
