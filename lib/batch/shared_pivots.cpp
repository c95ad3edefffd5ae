#include "batch/shared_pivots.hpp"

#include "core/entries.hpp"
#include "core/symmetry.hpp"
#include "direct/front_order.hpp"

namespace clsolve::detail {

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
  return {same, same, {}, fill};
}

}  // namespace clsolve::detail
