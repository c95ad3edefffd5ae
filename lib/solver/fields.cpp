#include "solver/fields.hpp"

#include "core/entries.hpp"
#include "graph/groups.hpp"

#include <cmath>
#include <map>
#include <span>

namespace clsolve::detail {
namespace {

/// An entry is strong if it is at least this fraction of its row's diagonal.
constexpr double strong = 0.01;

/// Where b is not zero, a tail is followed down to this fraction of its field.
constexpr double depth_with_b = 1e-6;
/// Values of b that lie this many bits below all greater ones are a source of their own.
constexpr int gap_in_b = 13;
/// A b has faded to nothing only if it gets this many bits below its field's greatest, which single
/// precision still allows.
constexpr int depth_of_nothing = 100;
/// A source below this fraction of its field's greatest lowers the floor round it.
constexpr double faint_source = 1e-3;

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

/// Given how many bits each value of b is below the greatest, in order: the depth to which they
/// fade without a gap, or -1 if they end too soon, or level off in a background.
int depth_of_fade(std::span<const int> depths) {
  const auto gap =
      std::ranges::adjacent_find(depths, [](int a, int b) { return b - a > gap_in_b; });
  const auto end = gap == depths.end() ? gap : gap + 1;
  const int deepest = *(end - 1);
  const auto at_bottom = end - std::lower_bound(depths.begin(), end, deepest - 2);
  return deepest < depth_of_nothing || 10 * at_bottom > end - depths.begin() + 10 ? -1 : deepest;
}

/// At each field's first row, its `depth_of_fade`. A row whose b is zero has a depth of -1.
list<int> fades_in_each(const index_list& first, const list<int>& depths) {
  auto is_deep = list<char>::filled(first.count());
  for (std::int32_t i = 0; i < first.count(); ++i)
    if (depths[i] >= depth_of_nothing) is_deep[first[i]] = 1;
  std::map<std::int32_t, std::vector<int>> deep_fields;
  for (std::int32_t i = 0; i < first.count(); ++i)
    if (is_deep[first[i]] != 0 && depths[i] >= 0) deep_fields[first[i]].push_back(depths[i]);
  auto fades = list<int>::filled(first.count(), -1);
  for (auto& [field, in_field] : deep_fields) {
    std::ranges::sort(in_field);
    fades[field] = depth_of_fade(in_field);
  }
  return fades;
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

bool fields::is_single() const {
  std::optional<std::int32_t> only;
  for (std::int32_t i = 0; i < first_.count(); ++i) {
    if (first_[i] == i) continue;
    if (only.value_or(first_[i]) != first_[i]) return false;
    only = first_[i];
  }
  return true;
}

list<double> fields::scales(const row_sizes& rows) const {
  list<double> greatest = greatest_in_each(first_, rows.size);
  std::ranges::transform(greatest, evenness_, greatest.begin(), std::multiplies());
  return greatest;
}

list<double> fields::tail_floors(const row_sizes& rows) const {
  const list<double> greatest = scales(rows);
  const list<double> greatest_b = greatest_in_each(first_, rows.b);
  const std::int32_t n = first_.count();
  auto depths = list<int>::filled(n, -1);
  for (std::int32_t i = 0; i < n; ++i)
    if (rows.b[i] > 0) depths[i] = std::ilogb(greatest_b[first_[i]]) - std::ilogb(rows.b[i]);
  const list<int> fades = fades_in_each(first_, depths);

  auto floors = list<double>::filled(n);
  list<double> of_sources = greatest;
  for (std::int32_t i = 0; i < n; ++i) {
    const std::int32_t field = first_[i];
    if (rows.b[i] == 0) continue;
    if (depths[i] <= fades[field]) {
      floors[i] = greatest[field] * depth_with_b;
    } else if (rows.b[i] < faint_source * greatest_b[field]) {
      of_sources[field] = std::min(of_sources[field], rows.size[i] * evenness_[field]);
    }
  }
  for (std::int32_t i = 0; i < n; ++i)
    if (rows.b[i] == 0) floors[i] = of_sources[first_[i]];
  return floors;
}

}  // namespace clsolve::detail
