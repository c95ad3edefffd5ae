#include "batch/shared_pivots.hpp"

#include "codegen/accuracy_families.hpp"
#include "core/entries.hpp"
#include "core/symmetry.hpp"
#include "direct/front_order.hpp"

namespace clsolve::detail {
namespace {

/// Its links have a margin over what units.cl asks, so that they hold in members that differ a
/// little.
template <class T>
index_list tree_of_largest_field(const host_matrix<T>& a) {
  constexpr double strong = 10 * like_size;
  const read_entries pattern{a.offsets(), a.columns()};
  const list<double> diagonal = diagonal_sizes(a);
  const auto size = [&](extent e) { return size_of_entry(a.values()[to_size(e)]); };
  auto strongest = list<double>::filled(a.rows());
  pattern.for_each([&](extent i, extent j, extent e) {
    if (i != j) strongest[i] = std::max(strongest[i], size(e));
  });
  auto tree = index_list::filled(3 * a.rows(), -1);
  const auto add_children = [&](std::int32_t parent, index_list& rows) {
    for (std::int32_t back = a.offsets()[to_size(parent)]; back < a.offsets()[to_size(parent) + 1];
         ++back) {
      const std::int32_t i = a.columns()[to_size(back)];
      const std::span<const std::int32_t> row = pattern.of(i);
      const auto found = std::ranges::lower_bound(row, parent);
      if (tree[3 * extent{i}] >= 0 || found == row.end() || *found != parent) continue;
      const auto there = static_cast<std::int32_t>(a.offsets()[to_size(i)] + (found - row.begin()));
      const double balance = size(there) / diagonal[i] / (size(back) / diagonal[parent]);
      if (size(there) > strong * strongest[i] && size(back) > strong * strongest[parent] &&
          balance > strong && balance < 1 / strong) {
        std::ranges::copy(std::array{parent, there, back}, tree.begin() + 3 * extent{i});
        rows.push_back(i);
      }
    }
  };
  index_list largest;
  for (std::int32_t root = 0; root < a.rows(); ++root) {
    if (tree[3 * extent{root}] >= 0) continue;
    tree[3 * extent{root}] = root;
    index_list rows{root};
    for (extent k = 0; k < rows.count(); ++k) add_children(rows[k], rows);
    if (rows.size() > largest.size()) largest = std::move(rows);
  }
  auto kept = index_list::filled(tree.count(), -1);
  for (const extent i : largest) std::copy_n(tree.begin() + 3 * i, 3, kept.begin() + 3 * i);
  return kept;
}

}  // namespace

factor_mirror mirror_of_factors(const any_host_matrix& a, factorization kind, mirroring mirror) {
  if (kind == factorization::lu ||
      (kind == factorization::ldl &&
       !std::visit([](const auto& m) { return suits_diagonal_pivots(m); }, a)))
    return factor_mirror::none;
  return mirror == mirroring::hermitian ? factor_mirror::hermitian : factor_mirror::symmetric;
}

std::optional<shared_pivots> pivots_for_factors(const any_host_matrix& a, factor_mirror mirror,
                                                const device_profile& profile, double most_work) {
  const ordered_fronts fronts = order_fronts(
      a, {.kind = mirror == factor_mirror::none ? factorization::lu : factorization::cholesky},
      profile);
  if (fronts.work() > most_work * fronts.entries()) return std::nullopt;
  shared_pivots made{{}, fronts.tree.order, fronts.prepared.column_scales()};
  for (const std::int32_t column : made.columns)
    made.rows.push_back(fronts.prepared.row_order()[to_size(column)]);
  return made;
}

shared_pivots pivots_for_iteration(const any_host_matrix& a, factor_fill fill) {
  const index_list same = counting_up(static_cast<std::int32_t>(order_of(a)));
  return {
      same, same, {}, fill, std::visit([](const auto& m) { return tree_of_largest_field(m); }, a)};
}

}  // namespace clsolve::detail
