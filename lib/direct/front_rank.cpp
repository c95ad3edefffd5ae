// The members of `front_factors` that read the rank, the inertia, null vectors and the determinant
// from D.

#include "blas/vector.hpp"
#include "direct/front_factors.hpp"
#include "runtime/transfer.hpp"

#include <cstring>
#include <numbers>

namespace clsolve::detail {
namespace {

/// A matrix's eigenvalue of up to this many times epsilon is zero to rounding, beside entries of
/// about 1. Sums of hundreds of equal terms leave about 30. Single precision cannot spare that
/// margin, which would make many a solvable matrix singular.
double null_eigenvalue(element_type type) { return is_double(type) ? 64 : 8; }

/// A pivot of D. In a block of two, the sizes are about those of its eigenvalues.
struct read_pivot {
  double size;
  bool is_negative;
  std::int32_t source;
  std::int32_t partner;
  /// Those of D's inverse, on the diagonal and in the partner's row.
  std::complex<double> inverse;
  std::complex<double> inverse_across;
};

/// front.cl's `pivot` starts with the inverse's two entries, and has the source and the partner
/// after three scalars.
list<read_pivot> read_pivots(const executor& exec, const matrix_ref& records, extent each) {
  return with_scalar_type(records.type, [&]<class T>(T) {
    const list<T> scalars = download<T>(exec, records);
    list<read_pivot> pivots;
    for (extent at = 0; at < records.rows; at += each) {
      std::array<std::int32_t, 2> words{};
      std::memcpy(words.data(), &scalars[at + 3], sizeof words);
      pivots.push_back({1 / double{std::max(std::abs(scalars[at]), std::abs(scalars[at + 1]))},
                        std::real(scalars[at]) < 0, words[0], words[1], scalars[at],
                        scalars[at + 1]});
    }
    return pivots;
  });
}

bool is_odd(index_list permutation) {
  bool odd = false;
  for (std::int32_t k = 0; k < permutation.count(); ++k)
    for (; permutation[k] != k; odd = !odd) std::swap(permutation[k], permutation[permutation[k]]);
  return odd;
}

}  // namespace

signed_logarithm front_factors::determinant() const {
  const list<read_pivot> pivots = read_pivots(*exec_, pivots_.ref(), outline_.pivot_scalars());
  signed_logarithm product{1, 0};
  index_list sources;
  for (std::int32_t k = 0; k < pivots.count(); ++k) {
    const read_pivot& p = pivots[k];
    sources.push_back(k + p.source);
    if (p.partner < 0) continue;
    const std::complex<double> inverse =
        p.partner == 0
            ? p.inverse
            : p.inverse * pivots[k + 1].inverse - p.inverse_across * pivots[k + 1].inverse_across;
    product.sign *= std::conj(inverse) / std::abs(inverse);
    product.logarithm -= std::log(std::abs(inverse));
  }
  extent exponent = 0;
  for (const double scale : download_moduli(*exec_, scales_.ref())) exponent += std::ilogb(scale);
  product.logarithm -= std::numbers::ln2 * 2 * static_cast<double>(exponent) / outline_.sides();
  // With one side, rows and columns move alike.
  if (outline_.sides() == 2)
    for (const index_list& moves :
         {sources, index_list(download<std::int32_t>(*exec_, lists_.row_places.ref())),
          index_list(download<std::int32_t>(*exec_, lists_.column_places.ref()))})
      if (is_odd(moves)) product.sign = -product.sign;
  product.sign =
      outline_.hermitian ? std::round(product.sign.real()) : product.sign / std::abs(product.sign);
  return product;
}

/// The vector that pivot k would make null is row k of the triangle's inverse, and random vectors
/// show the lengths of all those at once.
list<double> front_factors::lengths_of_null_candidates(const list<double>& weights,
                                                       bool transposed) const {
  constexpr extent probes = 4;
  const extent n = outline_.size;
  list<double> sizes;
  for (const double weight : weights) sizes.push_back(std::sqrt(weight / probes));
  const work_vector noise(*exec_, outline_.type, probes * n);
  const matrix_ref columns{noise.ref().memory, outline_.type, n, probes, 1, n};
  fill_with_noise(*exec_, noise, {.spread = spread_for_unit_variance});
  permute(*exec_, {}, device_copy(*exec_, outline_.type, sizes), columns, columns);
  solve(columns, columns, transposed, solve_part::forward);
  const list<double> solved = download_moduli(*exec_, noise.ref());
  auto lengths = list<double>::filled(n);
  for (extent k = 0; k < probes * n; ++k) lengths[k % n] += solved[k] * solved[k];
  for (double& length : lengths) length = std::max(std::sqrt(length), 1.0);
  return lengths;
}

/// A pivot is an eigenvalue times the lengths of its left and right vectors, and so is the rounding
/// error in it. Rounding is coarser in the rows whose pivots have grown, so those weigh more.
const front_factors::nullity& front_factors::find_nullity() {
  if (nullity_) return *nullity_;
  if (tallies().small == 0) return nullity_.emplace();
  const list<read_pivot> pivots = read_pivots(*exec_, pivots_.ref(), outline_.pivot_scalars());
  list<double> weights;
  for (const read_pivot& pivot : pivots) weights.push_back(std::max(pivot.size, 1.0));
  const list<double> left = lengths_of_null_candidates(weights, false);
  const list<double> right =
      outline_.sides() == 2 ? lengths_of_null_candidates(weights, true) : left;
  const double rounding = null_eigenvalue(outline_.type) * epsilon_of(outline_.stored);
  const auto is_null = [&](std::int32_t k) {
    const double noise = std::min(rounding * left[k] * right[k], largest_null_pivot());
    return pivots[k].size <= std::max(noise, 1.01 * rule_.boost);
  };
  nullity found;
  for (std::int32_t k = 0; k < pivots.count(); ++k) {
    if (!is_null(k)) continue;
    found.pivots.push_back(k);
    // A block of two was counted as one negative eigenvalue, and its smaller has its inverse's
    // sign.
    const std::int32_t partner = pivots[k].partner;
    if (partner != 0 && is_null(k + partner) ? partner > 0 : pivots[k].is_negative)
      ++found.negative;
  }
  return nullity_.emplace(std::move(found));
}

const index_list& front_factors::null_pivots() { return find_nullity().pivots; }

extent front_factors::negative_eigenvalues() {
  return tallies().negative - find_nullity().negative;
}

void front_factors::null_vectors(const matrix_ref& z, bool transposed) {
  constexpr extent at_a_time = 32;
  const index_list& places = null_pivots();
  const extent n = outline_.size;
  for (extent first = 0; first < z.cols; first += at_a_time) {
    const extent count = std::min(at_a_time, z.cols - first);
    const device_array units = with_scalar_type(outline_.type, [&]<class T>(T) {
      auto values = list<T>::filled(n * count);
      for (extent j = 0; j < count; ++j) values[places[first + j] + j * n] = 1;
      return device_array(*exec_, outline_.type, n * count, values.data());
    });
    solve({units.ref().memory, outline_.type, n, count, 1, n}, z.block(0, first, n, count),
          transposed, solve_part::backward);
  }
}

}  // namespace clsolve::detail
