#include "solver/paired_system.hpp"

#include "graph/groups.hpp"
#include "runtime/transfer.hpp"

namespace clsolve::detail {
namespace {

template <class T>
using single_of = std::conditional_t<std::is_floating_point_v<T>, float, std::complex<float>>;

/// Numbers whose sizes are within this factor keep their low parts under one common scale.
constexpr double widest_range = 0x1p40;

template <class T>
struct split_values {
  void add(T value) {
    high.push_back(static_cast<single_of<T>>(value));
    low.push_back(static_cast<single_of<T>>(value - static_cast<T>(high.back())));
  }

  std::vector<single_of<T>> high;
  std::vector<single_of<T>> low;
};

/// One factor for the whole matrix keeps what multigrid and null vectors rest on. So rows and
/// columns get their own only if they are too uneven for that.
template <class T>
std::pair<list<double>, list<double>> scales_for(const host_matrix<T>& a, bool hermitian) {
  auto in_line = list<double>::filled(2 * a.rows());
  a.for_each([&](extent i, extent j, const T& value) {
    for (const extent line : {i, a.rows() + j})
      in_line[line] = std::max(in_line[line], size_of_entry(value));
  });
  std::erase(in_line, 0.0);
  const auto ones = list<double>::filled(a.rows(), 1);
  if (in_line.empty()) return {ones, ones};
  const auto [least, greatest] = std::ranges::minmax(in_line);
  if (greatest <= widest_range * least) {
    const double size =
        power_of_two_near(std::sqrt(least) * std::sqrt(greatest), element_type::float64);
    return {list<double>::filled(a.rows(), 1 / size), ones};
  }
  const preparation even = equilibrate(a);
  return {even.row_scales(), hermitian ? even.row_scales() : even.column_scales()};
}

}  // namespace

paired_matrix::paired_matrix(executor& exec, const any_host_matrix& a, bool hermitian)
    : exec_(&exec) {
  with_double_type(type_of(a), [&]<class T>(T) {
    const auto& given = std::get<host_matrix<T>>(a);
    std::tie(row_scales_, column_scales_) = scales_for(given, hermitian);
    split_values<T> split;
    groups linked(given.rows());
    given.for_each([&](extent i, extent j, const T& value) {
      split.add(value * row_scales_[i] * column_scales_[j]);
      if (value != T()) linked.join(i, j);
    });
    parts_ = linked.take();
    const auto matrix_with = [&](std::vector<single_of<T>> values) -> any_host_matrix {
      const extent n = given.rows();
      if (given.is_dense()) return host_matrix<single_of<T>>::dense(n, n, std::move(values));
      return host_matrix<single_of<T>>::csr(n, n, given.offsets(), given.columns(),
                                            std::move(values));
    };
    low_[0].emplace(exec, matrix_with(std::move(split.low)));
    rounded_ = matrix_with(std::move(split.high));
    bytes_ = bytes_of(rounded_);
  });
}

const device_matrix& paired_matrix::low_parts(bool transposed) {
  // NOLINTBEGIN(bugprone-unchecked-optional-access): the constructor makes the first.
  if (transposed && !low_[1]) low_[1].emplace(low_[0]->transposed(*exec_));
  return *low_.at(transposed ? 1 : 0);
  // NOLINTEND(bugprone-unchecked-optional-access)
}

list<double> paired_matrix::units_for(const list<double>& sizes) const {
  auto units = list<double>::filled(sizes.count());
  for (extent i = 0; i < sizes.count(); ++i)
    units[parts_[i]] = std::max(units[parts_[i]], sizes[i]);
  const double largest = units.empty() ? 0 : std::ranges::max(units);
  // Parts that can share the largest one's unit keep their weights in the norm of the residual.
  for (extent i = sizes.count() - 1; i >= 0; --i) {
    const double own = units[parts_[i]];
    const double size = own > 0 && own * widest_range < largest ? own : largest;
    units[i] = size > 0 ? power_of_two_near(size, element_type::float64) : 1;
  }
  return units;
}

template <class T>
paired_vector to_pairs(executor& exec, const list<T>& values) {
  split_values<T> split;
  for (const T& value : values) split.add(value);
  const element_type type = element_type_of<single_of<T>>();
  return {{exec, type, values.count(), split.high.data()},
          {exec, type, values.count(), split.low.data()}};
}

template <class T>
list<T> from_pairs(const executor& exec, const paired_vector& x) {
  const list<single_of<T>> high = download<single_of<T>>(exec, x.high.ref());
  const list<single_of<T>> low = download<single_of<T>>(exec, x.low.ref());
  list<T> values;
  for (extent i = 0; i < high.count(); ++i)
    values.push_back(static_cast<T>(high[i]) + static_cast<T>(low[i]));
  return values;
}

template paired_vector to_pairs(executor&, const list<double>&);
template paired_vector to_pairs(executor&, const list<std::complex<double>>&);
template list<double> from_pairs(const executor&, const paired_vector&);
template list<std::complex<double>> from_pairs(const executor&, const paired_vector&);

}  // namespace clsolve::detail
