#include "solver/null_space.hpp"

#include "core/entries.hpp"
#include "core/fail.hpp"
#include "operator/projection.hpp"
#include "runtime/transfer.hpp"
#include "solver/null_vectors.hpp"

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
null_space::distance take_into_range(const executor& exec, const host_matrix<double>& vectors,
                                     const matrix_ref& on_device, double harmless) {
  using wide = std::conditional_t<std::is_floating_point_v<T>, double, std::complex<double>>;
  const std::vector<T> given = download<T>(exec, on_device);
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
  null_space::distance found;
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
  std::vector<T> nearest;
  for (const wide& value : b) nearest.push_back(static_cast<T>(value * scale));
  upload(exec, nearest.data(), on_device);
  return found;
}

}  // namespace

std::optional<null_space> null_space::of(executor& exec, const any_host_matrix& a,
                                         const matrix_facts& facts, const solver_options& options) {
  if (options.null_space) {
    if (options.null_space->cols() == 0) return std::nullopt;
    null_vectors given = check_null_vectors(a, *options.null_space, options.numbering);
    return null_space(exec, type_of(a), std::move(given.orthonormal), {}, false, given.two_sided);
  }
  if (facts.triangular()) return std::nullopt;
  null_vectors parts = floating_parts(a, facts.hermitian);
  if (parts.orthonormal.rows() == 0) return std::nullopt;
  // What rounding leaves out of reach is then put on the large rows, where it does not show.
  const list<double> weights = facts.badly_scaled && facts.full_diagonal
                                   ? std::visit([](const auto& m) { return diagonal_sizes(m); }, a)
                                   : list<double>();
  return null_space(exec, type_of(a), std::move(parts.orthonormal), weights, true, parts.two_sided);
}

null_space::null_space(executor& exec, element_type type, host_matrix<double> vectors,
                       const list<double>& weights, bool of_parts, bool two_sided)
    : vectors_(std::move(vectors)), of_parts_(of_parts), two_sided_(two_sided) {
  const operator_ref along = projection(
      exec, type, vectors_, weights.empty() ? vectors_ : weighted_duals(vectors_, weights));
  onto_complement_ = along;
  onto_range_ = two_sided ? along->transposed() : identity_operator(vectors_.cols());
}

operator_ref null_space::around(const operator_ref& inverse) const {
  return between_projections(inverse, onto_range_, onto_complement_);
}

std::optional<null_space::distance> null_space::bring_into_range(const executor& exec,
                                                                 const matrix_ref& b,
                                                                 double harmless) const {
  if (!two_sided_) return std::nullopt;
  distance found = with_scalar_type(
      b.type, [&]<class T>(T) { return take_into_range<T>(exec, vectors_, b, harmless); });
  if (!of_parts_) found.in_worst_part = found.overall;
  return found;
}

}  // namespace clsolve::detail
