#include "solver/null_vectors.hpp"

#include "core/entries.hpp"
#include "core/fail.hpp"
#include "graph/groups.hpp"

#include <optional>

namespace clsolve::detail {
namespace {

/// The terms of one element of a product with A.
struct term_sum {
  std::complex<double> sum = 0;
  double size = 0;

  template <class T>
  void add(T term) {
    sum += std::complex<double>(term);
    size += size_of_entry(term);
  }
  bool cancels(double noise) const { return size_of_entry(sum) <= noise * size; }
};

/// Whether each row sums to something, or is tied to an earlier one. That settles most regular
/// matrices with a look at one entry in each row.
template <class T>
bool is_plainly_grounded(const host_matrix<T>& a, double noise) {
  const auto cancels = [&](extent first, extent last, extent step) {
    term_sum row;
    for (extent e = first; e < last; e += step) row.add(a.values()[to_size(e)]);
    return row.cancels(noise);
  };
  const extent n = a.rows();
  for (extent i = 0; i < n; ++i) {
    const extent first = a.is_dense() ? i : a.offsets()[to_size(i)];
    const extent last = a.is_dense() ? n * n : a.offsets()[to_size(i) + 1];
    const bool tied = first < last && (a.is_dense() ? 0 : a.columns()[to_size(first)]) < i &&
                      a.values()[to_size(first)] != T();
    if (!tied && cancels(first, last, a.is_dense() ? n : 1)) return false;
  }
  return true;
}

template <class T>
null_vectors parts_that_float(const host_matrix<T>& a, bool hermitian) {
  const double epsilon = epsilon_of(element_type_of<T>());
  const double noise = 32 * epsilon;
  const extent n = a.rows();
  if (is_plainly_grounded(a, noise)) return {};

  groups linked(n);
  auto rows = list<term_sum>::filled(n);
  auto columns = list<term_sum>::filled(hermitian ? 0 : n);
  a.for_each([&](extent i, extent j, const T& value) {
    rows[i].add(value);
    if (!hermitian) columns[j].add(value);
    if (value != T() && (j < i || !hermitian)) linked.join(i, j);
  });
  const index_list part = linked.take();
  auto wholes = list<term_sum>::filled(n);
  auto members = index_list::filled(n);
  auto is_grounded = list<char>::filled(n);
  for (extent i = 0; i < n; ++i) {
    if (!rows[i].cancels(noise)) is_grounded[part[i]] = 1;
    wholes[part[i]].sum += rows[i].sum;
    wholes[part[i]].size += rows[i].size;
    ++members[part[i]];
  }

  std::vector<triplet<double>> entries;
  auto number = index_list::filled(n, -1);
  std::int32_t count = 0;
  bool two_sided = true;
  for (std::int32_t i = 0; i < n; ++i) {
    // A tiny mass adds up over the rows, while rounding does not.
    const double of_whole = epsilon / 2 + 8 * epsilon / std::sqrt(members[part[i]]);
    if (part[i] == i && is_grounded[i] == 0 && wholes[i].cancels(of_whole)) number[i] = count++;
    if (number[part[i]] < 0) continue;
    entries.push_back({number[part[i]], i, 1 / std::sqrt(members[part[i]])});
    two_sided = two_sided && (hermitian || columns[i].cancels(noise));
  }
  return {host_matrix<double>::sparse(count, n, entries), two_sided};
}

/// The first element of A z, or of A^T z, that is more than noise. A vector that was computed has
/// errors on the scale of its largest element, which is 1 here.
template <class T>
std::optional<extent> first_not_annihilated(const host_matrix<T>& a, std::span<const double> z,
                                            bool transposed) {
  const double noise = std::pow(epsilon_of(element_type_of<T>()), 0.625);
  auto product = list<term_sum>::filled(a.rows());
  a.for_each([&](extent i, extent j, const T& value) {
    term_sum& element = product[transposed ? j : i];
    element.sum += std::complex<double>(value) * z[to_size(transposed ? i : j)];
    element.size += size_of_entry(value);
  });
  const auto found =
      std::ranges::find_if(product, [&](const auto& e) { return !e.cancels(noise); });
  return found == product.end() ? std::nullopt : std::optional(found - product.begin());
}

double product_of_spans(std::span<const double> x, std::span<const double> y) {
  return std::inner_product(x.begin(), x.end(), y.begin(), 0.0);
}

}  // namespace

null_vectors floating_parts(const any_host_matrix& a, bool hermitian) {
  return std::visit([&](const auto& m) { return parts_that_float(m, hermitian); }, a);
}

null_vectors check_null_vectors(const any_host_matrix& a, const host_matrix<double>& given,
                                index_base base) {
  constexpr extent most_vectors = 64;
  const extent n = order_of(a);
  require(given.rows() == n && given.cols() <= most_vectors,
          "the null space is {} by {}, but it needs {} rows and at most {} columns", given.rows(),
          given.cols(), n, most_vectors);
  std::vector<double> values = given.to_dense().values();
  const auto column = [&](extent k) {
    return std::span(values).subspan(to_size(k * n), to_size(n));
  };
  bool two_sided = true;
  std::vector<triplet<double>> entries;
  for (std::int32_t k = 0; k < given.cols(); ++k) {
    const std::span<double> z = column(k);
    const extent name = k + first_index(base);
    double largest = 0;
    for (const double value : z) largest = std::max(largest, std::abs(value));
    require(std::ranges::all_of(z, is_finite<double>) && largest > 0,
            "column {} of the null space is zero, or holds NaN or infinity", name);
    for (double& value : z) value /= largest;
    const auto fault = [&](bool transposed) {
      return std::visit([&](const auto& m) { return first_not_annihilated(m, z, transposed); }, a);
    };
    const std::optional<extent> row = fault(false);
    require(!row,
            "column {} of the null space is no null vector: A takes it to more than rounding "
            "in row {}",
            name, row.value_or(0) + first_index(base));
    two_sided = two_sided && !fault(true);

    // Gram and Schmidt's method, twice over.
    for (extent earlier = 0; earlier < 2 * extent{k}; ++earlier) {
      const std::span<const double> q = column(earlier % k);
      const double along = product_of_spans(q, z);
      std::ranges::transform(z, q, z.begin(), [&](double v, double w) { return v - along * w; });
    }
    const double length = std::sqrt(product_of_spans(z, z));
    require(length > 1e-6, "column {} of the null space depends on those before it", name);
    for (std::int32_t i = 0; i < n; ++i) {
      z[to_size(i)] /= length;
      if (z[to_size(i)] != 0) entries.push_back({k, i, z[to_size(i)]});
    }
  }
  return {host_matrix<double>::sparse(given.cols(), n, entries), two_sided};
}

}  // namespace clsolve::detail
