#include "accuracy/null_vectors.hpp"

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
  const auto is_held = [&](extent i) {
    const extent first = a.is_dense() ? i : a.offsets()[to_size(i)];
    const extent last = a.is_dense() ? n * n : a.offsets()[to_size(i) + 1];
    const bool tied = first < last && (a.is_dense() ? 0 : a.columns()[to_size(first)]) < i &&
                      a.values()[to_size(first)] != T();
    return tied || !cancels(first, last, a.is_dense() ? n : 1);
  };
  const list<extent> unsettled = over_ranges(n, [&](extent first, extent last) {
    while (first < last && is_held(first)) ++first;
    return last - first;
  });
  return std::reduce(unsettled.begin(), unsettled.end()) == 0;
}

/// In some rows of a saddle point's first block, assembly leaves only the rounding of integrals
/// that vanish. Such an entry is tiny in its column both as it stands and over its row's diagonal,
/// while one in a row of other units is not.
class noise_floor {
 public:
  template <class T>
  noise_floor(const host_matrix<T>& a, const list<char>& is_multiplier) {
    if (std::ranges::count(is_multiplier, 0) == 0) return;
    diagonal_ = diagonal_sizes(a);
    largest_ = over_diagonal_ = list<double>::filled(a.rows());
    a.for_each([&](extent i, extent j, const T& value) {
      if (is_multiplier[i] != 0 || diagonal_[i] == 0) return;
      largest_[j] = std::max(largest_[j], size_of_entry(value));
      over_diagonal_[j] = std::max(over_diagonal_[j], size_of_entry(value) / diagonal_[i]);
    });
  }

  /// The size whose rounding the entry may be.
  double of(extent i, extent j) const {
    return std::min(largest_[j], diagonal_[i] * over_diagonal_[j]);
  }

 private:
  list<double> diagonal_;
  list<double> largest_;
  list<double> over_diagonal_;
};

/// Finds the constants on some of the unknowns that A annihilates.
template <class T>
class constant_finder {
 public:
  constant_finder(const host_matrix<T>& a, bool hermitian) : a_(a), hermitian_(hermitian) {}

  /// Looks among the `chosen` unknowns, of which those in one row belong to one part.
  void search(const list<char>& chosen) {
    const noise_floor floor(a_, chosen);
    groups linked(n_);
    auto rows = list<term_sum>::filled(n_);
    auto first_in_row = index_list::filled(n_, -1);
    a_.for_each([&](extent i, extent j, const T& value) {
      if (chosen[j] == 0 || value == T()) return;
      rows[i].add(value);
      if (chosen[i] == 0) rows[i].size += floor.of(i, j);
      if (first_in_row[i] < 0) first_in_row[i] = static_cast<std::int32_t>(j);
      linked.join(first_in_row[i], j);
    });
    const index_list part = linked.take();
    // The rows of the chosen unknowns are in other units than the rest.
    auto wholes = list<std::array<term_sum, 2>>::filled(n_);
    auto members = index_list::filled(n_);
    auto floats = chosen;
    for (extent i = 0; i < n_; ++i) {
      ++members[part[i]];
      if (first_in_row[i] < 0) continue;
      const extent own = part[first_in_row[i]];
      if (!rows[i].cancels(null_row_sum * epsilon_)) floats[own] = 0;
      term_sum& whole = wholes[own].at(chosen[i] != 0 ? 1 : 0);
      whole.sum += rows[i].sum;
      whole.size += rows[i].size;
    }
    for (extent i = 0; i < n_; ++i) {
      const auto& [others, own] = wholes[i];
      const double noise = rounding_of_all_rows(epsilon_, members[i]);
      if (others.size + own.size == 0 || !others.cancels(noise) || !own.cancels(noise))
        floats[i] = 0;
    }
    keep(part, members, floats);
  }

  /// The unknowns whose diagonal entry is zero or has the rarer sign, unless they float already.
  list<char> multipliers() const {
    auto signs = list<int>::filled(n_);
    for (extent i = 0; i < n_; ++i) {
      const double entry = std::real(diagonal_entry(a_, i));
      signs[i] = (entry > 0 ? 1 : 0) - (entry < 0 ? 1 : 0);
    }
    const int usual = std::reduce(signs.begin(), signs.end(), extent{0}) < 0 ? -1 : 1;
    list<char> chosen;
    for (const int sign : signs) chosen.push_back(sign != usual ? 1 : 0);
    for (const triplet<double>& entry : entries_) chosen[entry.col] = 0;
    return chosen;
  }

  null_vectors found() const {
    return {host_matrix<double>::sparse(count_, n_, entries_),
            hermitian_ || count_ == 0 || are_null_on_the_left(), true};
  }

 private:
  bool are_null_on_the_left() const {
    auto vector_of = index_list::filled(n_, -1);
    for (const triplet<double>& entry : entries_) vector_of[entry.col] = entry.row;
    auto columns = list<term_sum>::filled(n_);
    auto owners = index_list::filled(n_, -1);
    bool is_shared = false;
    a_.for_each([&](extent i, extent j, const T& value) {
      if (vector_of[i] < 0 || value == T()) return;
      is_shared = is_shared || (owners[j] >= 0 && owners[j] != vector_of[i]);
      owners[j] = vector_of[i];
      columns[j].add(value);
    });
    return !is_shared && std::ranges::all_of(columns, [&](const term_sum& c) {
      return c.cancels(null_row_sum * epsilon_);
    });
  }

  void keep(const index_list& part, const index_list& members, const list<char>& floats) {
    auto number = index_list::filled(n_);
    for (std::int32_t i = 0; i < n_; ++i) {
      if (floats[part[i]] == 0) continue;
      if (part[i] == i) number[i] = count_++;
      entries_.push_back({number[part[i]], i, 1 / std::sqrt(members[part[i]])});
    }
  }

  const host_matrix<T>& a_;
  bool hermitian_;
  extent n_ = a_.rows();
  double epsilon_ = epsilon_of(element_type_of<T>());
  std::vector<triplet<double>> entries_;
  std::int32_t count_ = 0;
};

template <class T>
null_vectors parts_that_float(const host_matrix<T>& a, bool hermitian, bool may_be_saddle_point) {
  constant_finder<T> finder(a, hermitian);
  if (!is_plainly_grounded(a, null_row_sum * epsilon_of(element_type_of<T>())))
    finder.search(list<char>::filled(a.rows(), 1));
  const list<char> multipliers = may_be_saddle_point ? finder.multipliers() : list<char>();
  const extent count = std::ranges::count(multipliers, 1);
  if (count > 1 && 2 * count <= a.rows()) finder.search(multipliers);
  return finder.found();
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

null_vectors floating_parts(const any_host_matrix& a, bool hermitian, bool may_be_saddle_point) {
  return std::visit(
      [&](const auto& m) { return parts_that_float(m, hermitian, may_be_saddle_point); }, a);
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
