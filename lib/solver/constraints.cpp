#include "solver/constraints.hpp"

#include "core/entries.hpp"

#include <span>

namespace clsolve::detail {
namespace {

/// A value is negligible below this fraction of its scale.
constexpr double negligible_value = 0.01;

struct constraint_term {
  extent row = 0;
  extent column = 0;
  /// The value at which the unknown would fill its own row, or zero if that row does not feel the
  /// constraint.
  double scale = 0;
  double coefficient = 0;
  double value = 0;
};

/// The median scale is taken, since an unknown with a tiny diagonal entry has a vast one, but is
/// in truth fixed by the constraint. The terms are in order of scale.
double floor_of(std::span<const constraint_term> terms) {
  double total = 0;
  double greatest = 0;
  for (const constraint_term& t : terms) {
    total += t.coefficient;
    greatest = std::max(greatest, t.coefficient * t.value);
  }
  double passed = 0;
  for (const constraint_term& t : terms) {
    passed += t.coefficient;
    if (passed >= total / 2)
      return greatest <= negligible_value * total * t.scale ? total * t.scale : 0;
  }
  return 0;
}

/// None if a constraint is driven, by its b or by a boundary value.
template <class T>
std::vector<constraint_term> terms_of_constraints(const host_matrix<T>& a, const list<double>& x,
                                                  const row_sizes& rows) {
  const list<double> diagonal = diagonal_sizes(a);
  for (extent i = 0; i < a.rows(); ++i)
    if (diagonal[i] == 0 && rows.b[i] > 0) return {};
  std::vector<constraint_term> terms;
  mirror<T> across(a);
  a.for_each([&](extent i, extent j, const T& value) {
    if (diagonal[i] > 0 || value == T()) return;
    const bool felt = diagonal[j] > 0 && across(i, j) != T();
    // A boundary value that is held at zero takes no part.
    if (!felt && x[j] == 0) return;
    terms.push_back({i, j, felt ? rows.size[j] / diagonal[j] : 0, size_of_entry(value), x[j]});
  });
  const auto is_boundary_value = [&](const constraint_term& t) {
    const extent j = t.column;
    return std::min(rows.b[j], diagonal[j] * x[j]) > 0.499 * rows.size[j];
  };
  if (std::ranges::any_of(terms, is_boundary_value)) return {};
  return terms;
}

}  // namespace

list<double> floors_at_rest(const any_host_matrix& a, const fields& groups, const list<double>& x,
                            const row_sizes& rows) {
  std::vector<constraint_term> terms =
      std::visit([&](const auto& m) { return terms_of_constraints(m, x, rows); }, a);
  std::ranges::sort(terms, {}, [](const constraint_term& t) { return std::pair(t.row, t.scale); });
  auto floors = list<double>::filled(x.count());
  auto is_at_rest = list<char>::filled(x.count());
  for (auto first = terms.begin(); first != terms.end();) {
    const extent row = first->row;
    const auto last = std::ranges::upper_bound(first, terms.end(), row, {}, &constraint_term::row);
    floors[row] = floor_of({first, last});
    for (; first != last; ++first)
      if (floors[row] > 0 && first->scale > 0) is_at_rest[groups.field_of(first->column)] = 1;
  }
  const list<double> scales = groups.scales(rows);
  for (extent i = 0; i < x.count(); ++i)
    if (is_at_rest[groups.field_of(i)] != 0) floors[i] = scales[groups.field_of(i)];
  return floors;
}

}  // namespace clsolve::detail
