#include "accuracy/null_space.hpp"

#include "core/entries.hpp"
#include "operator/projection.hpp"

namespace clsolve::detail {
namespace {

/// The rows `u` with u v^T = I that are the rows of `v` times the weights. The rows must not
/// overlap.
host_matrix<double> weighted_duals(const host_matrix<double>& v, const list<double>& weights) {
  auto products = list<double>::filled(v.rows());
  v.for_each([&](extent k, extent i, double value) { products[k] += value * value * weights[i]; });
  std::vector<double> values;
  v.for_each([&](extent k, extent i, double value) {
    values.push_back(value * weights[i] / products[k]);
  });
  return host_matrix<double>::csr(v.rows(), v.cols(), v.offsets(), v.columns(), std::move(values));
}

template <class T>
out_of_reach take_into_range(const host_matrix<double>& vectors, std::span<T> given,
                             double harmless) {
  using wide = std::conditional_t<std::is_floating_point_v<T>, double, std::complex<double>>;
  double scale = 0;
  for (const T& value : given) scale = std::max(scale, size_of_entry(value));
  if (scale == 0) return {};
  list<wide> b(given.begin(), given.end());
  double whole = 0;
  for (wide& value : b) whole += std::norm(value /= scale);

  list<wide> along;
  const auto measure = [&] {
    along = list<wide>::filled(vectors.rows());
    vectors.for_each([&](extent k, extent i, double value) { along[k] += value * b[i]; });
  };
  measure();
  // One part's b may be too small to square on the scale of another's.
  auto largest = list<double>::filled(vectors.rows());
  auto squares = largest;
  vectors.for_each(
      [&](extent k, extent i, double) { largest[k] = std::max(largest[k], size_of_entry(b[i])); });
  vectors.for_each([&](extent k, extent i, double) {
    if (largest[k] > 0) squares[k] += std::norm(b[i] / largest[k]);
  });
  out_of_reach found;
  for (extent k = 0; k < along.count(); ++k) {
    if (largest[k] == 0) continue;
    found.overall = std::hypot(found.overall, std::abs(along[k]) / std::sqrt(whole));
    found.in_worst_part =
        std::max(found.in_worst_part, std::abs(along[k]) / largest[k] / std::sqrt(squares[k]));
  }
  if (std::max(found.overall, found.in_worst_part) <= harmless) return found;

  // The second pass takes out the rounding of the first. Where all of b goes, only rounding is
  // left, and that need not be in range.
  for (int pass = 0; pass < 2; ++pass) {
    if (pass > 0) measure();
    vectors.for_each([&](extent k, extent i, double value) { b[i] -= value * along[k]; });
  }
  const double noise = 16 * epsilon_of(element_type_of<T>());
  for (extent i = 0; i < b.count(); ++i)
    if (size_of_entry(b[i]) <= noise * (size_of_entry(given[to_size(i)]) / scale)) b[i] = 0;
  std::ranges::transform(b, given.begin(),
                         [&](wide value) { return static_cast<T>(value * scale); });
  return found;
}

}  // namespace

null_space::null_space(executor& exec, element_type type, null_vectors vectors,
                       const list<double>& weights, const rank_group& ranks)
    : vectors_(std::move(vectors)) {
  const host_matrix<double>& v = vectors_.orthonormal;
  onto_complement_ =
      projection(exec, type, v, weights.empty() ? v : weighted_duals(v, weights), ranks);
  onto_range_ = is_two_sided() ? onto_complement_->transposed() : identity_operator(v.cols());
}

null_space null_space::of_columns(const linear_system& system, element_type type,
                                  const host_matrix<double>& columns, bool two_sided) {
  auto squares = list<double>::filled(columns.cols());
  columns.for_each([&](extent /*i*/, extent k, double value) { squares[k] += value * value; });
  squares = system.ranks().totals(std::move(squares));
  index_list offsets{0};
  index_list places;
  list<double> values = columns.values();
  for (extent k = 0; k < columns.cols(); ++k) {
    for (std::int32_t i = 0; i < columns.rows(); ++i) {
      values[places.count()] /= std::sqrt(squares[k]);
      places.push_back(i);
    }
    offsets.push_back(places.count());
  }
  return {system.exec,
          type,
          {host_matrix<double>::csr(columns.cols(), columns.rows(), std::move(offsets),
                                    std::move(places), std::move(values)),
           two_sided},
          {},
          system.ranks()};
}

operator_ref null_space::around(const operator_ref& inverse) const {
  return between_projections(inverse, onto_range_, onto_complement_);
}

void null_space::keep_clear(linear_system& system) const {
  system.onto_complement = onto_complement_;
  if (is_two_sided()) system.onto_range = onto_range_;
}

out_of_reach null_space::bring_into_range(element_type type, void* b, double harmless) const {
  const host_matrix<double>& v = vectors_.orthonormal;
  out_of_reach found = with_scalar_type(type, [&]<class T>(T) {
    return take_into_range(v, std::span(static_cast<T*>(b), to_size(v.cols())), harmless);
  });
  if (!vectors_.of_parts) found.in_worst_part = found.overall;
  return found;
}

}  // namespace clsolve::detail
