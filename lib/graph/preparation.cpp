#include "core/fail.hpp"
#include "graph/moduli.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace clsolve {

using namespace detail;

namespace {

template <class T>
T scaled(T value, double scale) {
  return value * static_cast<decltype(std::abs(value))>(scale);
}

void require_order(std::size_t given, std::size_t wanted) {
  require(given == wanted, "this preparation is for {} rows, not {}", wanted, given);
}

}  // namespace

preparation::preparation(std::int64_t size) {
  require(size >= 0 && size <= max_index, "a matrix cannot have {} rows", size);
  parts_.row_order.resize(to_size(size));
  std::iota(parts_.row_order.begin(), parts_.row_order.end(), 0);
  parts_.column_order = parts_.row_order;
  parts_.column_scales = parts_.row_scales = std::vector(to_size(size), 1.0);
}

preparation preparation::then(const preparation& next) const {
  require_order(next.row_order().size(), row_order().size());
  parts both = next.parts_;
  for (std::size_t i = 0; i < row_order().size(); ++i) {
    const std::size_t row = to_size(next.row_order()[i]);
    const std::size_t column = to_size(next.column_order()[i]);
    both.row_order[i] = row_order()[row];
    both.row_scales[i] *= row_scales()[row];
    both.column_order[i] = column_order()[column];
    both.column_scales[i] *= column_scales()[column];
  }
  return preparation(std::move(both));
}

template <class T>
host_matrix<T> preparation::matrix(const host_matrix<T>& a) const {
  if (a.is_dense()) return matrix(a.to_sparse());
  require_order(to_size(a.rows()), row_order().size());
  require_order(to_size(a.cols()), row_order().size());
  const index_list new_column = inverse_of(column_order());
  index_list offsets{0};
  index_list columns;
  std::vector<T> values;
  columns.reserve(a.columns().size());
  values.reserve(a.columns().size());
  std::vector<std::pair<std::int32_t, std::size_t>> entries;
  for (std::size_t i = 0; i < row_order().size(); ++i) {
    const std::size_t row = to_size(row_order()[i]);
    entries.clear();
    for (std::size_t e = to_size(a.offsets()[row]); e < to_size(a.offsets()[row + 1]); ++e)
      entries.emplace_back(new_column[a.columns()[e]], e);
    std::ranges::sort(entries);
    for (const auto& [column, e] : entries) {
      columns.push_back(column);
      values.push_back(scaled(a.values()[e], row_scales()[i] * column_scales()[to_size(column)]));
    }
    offsets.push_back(columns.count());
  }
  return host_matrix<T>::csr(a.rows(), a.cols(), std::move(offsets), std::move(columns),
                             std::move(values));
}

template <class T>
std::vector<T> preparation::right_hand_side(const std::vector<T>& b) const {
  require_order(b.size(), row_order().size());
  std::vector<T> c(b.size());
  for (std::size_t i = 0; i < b.size(); ++i)
    c[i] = scaled(b[to_size(row_order()[i])], row_scales()[i]);
  return c;
}

template <class T>
std::vector<T> preparation::solution(const std::vector<T>& y) const {
  require_order(y.size(), row_order().size());
  std::vector<T> x(y.size());
  for (std::size_t j = 0; j < y.size(); ++j)
    x[to_size(column_order()[j])] = scaled(y[j], column_scales()[j]);
  return x;
}

template <class T>
preparation match_diagonal(const host_matrix<T>& a, index_base base) {
  return detail::match_diagonal(moduli_of(a, base), base);
}
template <class T>
preparation equilibrate(const host_matrix<T>& a) {
  return detail::equilibrate(moduli_of(a));
}
template <class T>
preparation reverse_cuthill_mckee(const host_matrix<T>& a) {
  return detail::reverse_cuthill_mckee(moduli_of(a));
}
template <class T>
preparation minimum_degree(const host_matrix<T>& a) {
  if (a.is_dense()) return minimum_degree(a.to_sparse());
  require_square_and_finite(a, index_base::zero);
  return symmetric_order(order_of_pattern({a.offsets(), a.columns()}, ordering::minimum_degree));
}
template <class T>
preparation multicolour(const host_matrix<T>& a) {
  if (a.is_dense()) return multicolour(a.to_sparse());
  require_square_and_finite(a, index_base::zero);
  return detail::multicolour(a.offsets(), a.columns());
}

namespace detail {

double moduli::scale(double exponent) const {
  const double widest = widest_scale;
  return std::exp2(std::round(std::clamp(exponent, -widest, widest)));
}

template <class T>
void require_square_and_finite(const host_matrix<T>& a, index_base base) {
  require(a.rows() == a.cols(), "the matrix is {} by {}, but it must be square", a.rows(),
          a.cols());
  if (std::ranges::all_of(a.values(), is_finite<T>)) return;
  const extent first = first_index(base);
  a.for_each([&](extent i, extent j, const T& value) {
    require(is_finite(value), "the entry in row {}, column {} is NaN or infinite", i + first,
            j + first);
  });
}

template <class T>
moduli moduli_of(const host_matrix<T>& a, index_base base) {
  if (a.is_dense()) return moduli_of(a.to_sparse(), base);
  require_square_and_finite(a, base);
  moduli m{a.offsets(), a.columns(), list<double>(a.values().size()),
           std::numeric_limits<decltype(std::abs(T()))>::max_exponent / 2 - 2};
  // A complex modulus can overflow though its parts do not.
  std::ranges::transform(a.values(), m.logs.begin(), [](const T& value) {
    const double size = std::abs(value);
    return std::isfinite(size) ? std::log2(size)
                               : std::log2(double{std::abs(scaled(value, 0.5))}) + 1;
  });
  return m;
}

preparation symmetric_order(const std::vector<std::int32_t>& order) {
  const std::vector ones(order.size(), 1.0);
  return preparation({order, order, ones, ones});
}

}  // namespace detail

#define CLSOLVE_INSTANTIATE(T)                                                        \
  template host_matrix<T> preparation::matrix(const host_matrix<T>&) const;           \
  template std::vector<T> preparation::right_hand_side(const std::vector<T>&) const;  \
  template std::vector<T> preparation::solution(const std::vector<T>&) const;         \
  template preparation match_diagonal(const host_matrix<T>&, index_base);             \
  template preparation equilibrate(const host_matrix<T>&);                            \
  template preparation reverse_cuthill_mckee(const host_matrix<T>&);                  \
  template preparation minimum_degree(const host_matrix<T>&);                         \
  template preparation multicolour(const host_matrix<T>&);                            \
  template void detail::require_square_and_finite(const host_matrix<T>&, index_base); \
  template detail::moduli detail::moduli_of(const host_matrix<T>&, index_base);
CLSOLVE_INSTANTIATE(float)
CLSOLVE_INSTANTIATE(double)
CLSOLVE_INSTANTIATE(std::complex<float>)
CLSOLVE_INSTANTIATE(std::complex<double>)

}  // namespace clsolve
