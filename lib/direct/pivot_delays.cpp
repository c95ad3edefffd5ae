#include "direct/pivot_delays.hpp"

namespace clsolve::detail {
namespace {

/// The rows that LU's pivots came from, with the scales that the factors have.
preparation rows_as_pivoted(const front_factors& factors, const list<found_pivot>& pivots) {
  const list<double> row_scales = factors.read_scales(false);
  preparation::parts made{{}, counting_up(pivots.count()), {}, factors.read_scales(true)};
  for (const found_pivot& p : pivots) {
    made.row_order.push_back(p.row);
    made.row_scales.push_back(row_scales[p.row]);
  }
  return preparation(std::move(made));
}

}  // namespace

void delay_small_pivots(executor& exec, front_factors& factors, const any_host_matrix& a,
                        const matrix_ref& values, direct_options options, extent other_bytes) {
  constexpr int most_rounds = 12;
  const bool is_lu = options.kind == factorization::lu;
  const double small = std::pow(epsilon_of(factors.outline().stored), 0.25);
  const std::optional<ordering> chosen = factors.outline().figures.ordering;
  index_list order = factors.read_order();
  const auto most = static_cast<extent>(64 + 8 * std::sqrt(order.count()));
  auto is_late = index_list::filled(order.count());
  for (int round = 0; round < most_rounds; ++round) {
    const list<found_pivot> pivots = factors.read_pivots();
    const extent before = std::ranges::count(is_late, 1);
    // A symmetric swap moves the unknown with its row.
    for (std::int32_t v = 0; v < pivots.count(); ++v)
      if (pivots[v].size < small) is_late[is_lu ? v : pivots[v].row] = 1;
    const extent now = std::ranges::count(is_late, 1);
    if (now == before || now > most) return;

    options.order = order_by(order.count(), 2, [&](std::int32_t k) { return is_late[order[k]]; });
    for (std::int32_t& k : options.order) k = order[k];
    order = options.order;
    const std::optional<preparation> rows =
        is_lu ? std::optional(rows_as_pivoted(factors, pivots)) : std::nullopt;
    ordered_fronts ordered = order_fronts(a, options, exec.profile(), rows ? &*rows : nullptr);
    ordered.chosen = chosen;
    factors.take_plan(plan_fronts(exec, a, ordered, options, other_bytes), factors.rule());
    factors.factor(values, options);
  }
}

}  // namespace clsolve::detail
