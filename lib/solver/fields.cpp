#include "solver/fields.hpp"

#include "solver/entries.hpp"
#include "solver/groups.hpp"

#include <cmath>

namespace clsolve::detail {
namespace {

/// An entry is strong if it is at least this fraction of its row's diagonal.
constexpr double strong = 0.01;

/// Where b is not zero, a tail is followed down to this fraction of its field.
constexpr double depth_with_b = 1e-6;
/// Values of b that lie this many bits below all greater ones are a source of their own.
constexpr int gap_in_b = 13;

template <class T>
index_list strongly_linked(const host_matrix<T>& a, const list<double>& diagonal) {
  const auto is_strong = [&](extent row, T value) {
    const double size = size_of_entry(value);
    return size > strong * diagonal[row] && size * strong < diagonal[row];
  };
  mirror<T> across(a);
  groups linked(a.rows());
  a.for_each([&](extent i, extent j, const T& value) {
    if (j < i && is_strong(i, value) && is_strong(j, across(i, j))) linked.join(i, j);
  });
  return linked.take();
}

/// At each group's first row, the greatest of its values.
list<double> greatest_in_each(const index_list& first, const list<double>& values) {
  list<double> greatest = values;
  for (std::int32_t i = 0; i < first.count(); ++i)
    greatest[first[i]] = std::max(greatest[first[i]], values[i]);
  return greatest;
}

/// For values from 0 to 1: going down from the greatest, the last before a gap in their sizes.
double least_before_gap(const list<double>& values) {
  constexpr int exponents = 1100;
  auto present = list<char>::filled(exponents);
  for (const double value : values)
    if (value > 0) present[std::clamp(-std::ilogb(value), 0, exponents - 1)] = 1;
  int last = static_cast<int>(std::ranges::find(present, 1) - present.begin());
  for (int e = last; e < exponents && e - last <= gap_in_b; ++e)
    if (present[e] != 0) last = e;
  return std::ldexp(1.0, -last);
}

}  // namespace

fields::fields(const any_host_matrix& a) {
  const list<double> diagonal = std::visit([](const auto& m) { return diagonal_sizes(m); }, a);
  first_ = std::visit([&](const auto& m) { return strongly_linked(m, diagonal); }, a);
  const list<double> greatest = greatest_in_each(first_, diagonal);
  evenness_ = list<double>::filled(first_.count(), 1);
  for (std::int32_t i = 0; i < first_.count(); ++i)
    if (diagonal[i] > 0)
      evenness_[first_[i]] = std::min(evenness_[first_[i]], diagonal[i] / greatest[first_[i]]);
}

list<double> fields::tail_floors(const row_sizes& rows) const {
  const list<double> greatest = greatest_in_each(first_, rows.size);
  const list<double> greatest_b = greatest_in_each(first_, rows.b);
  list<double> share = rows.b;
  for (std::int32_t i = 0; i < first_.count(); ++i)
    if (share[i] > 0) share[i] /= greatest_b[first_[i]];
  const double least_in_tail = least_before_gap(share);

  auto floors = list<double>::filled(first_.count());
  for (std::int32_t i = 0; i < first_.count(); ++i) {
    const double of_field = greatest[first_[i]] * evenness_[first_[i]];
    if (rows.b[i] == 0) floors[i] = of_field;
    if (share[i] >= least_in_tail && rows.b[i] > 0) floors[i] = of_field * depth_with_b;
  }
  return floors;
}

}  // namespace clsolve::detail
