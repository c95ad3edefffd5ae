#include "solver/direct_step.hpp"

#include "direct/front_inverse.hpp"
#include "direct/row_residuals.hpp"
#include "solver/system_matrix.hpp"

namespace clsolve::detail {
namespace {

direct_options limits_of(const step_input& in) {
  direct_options limits{.memory_limit = in.options.memory_limit};
  if (in.keep_going)
    limits.progress = [&in](direct_phase /*phase*/, double /*fraction*/) {
      return in.keep_going();
    };
  return limits;
}

/// Stands in for the delayed pivots that a fixed plan cannot have. Unknowns whose pivots came out
/// small go to the end of the order, each with the row that pivoting left it. There they share a
/// front, and pivoting has all of them to choose from.
class pivot_delays {
 public:
  pivot_delays(const front_plan& plan, preparation matching)
      : chosen_(plan.outline.figures.ordering),
        order_(inverse_of(plan.lists.column_places)),
        matching_(std::move(matching)) {}

  /// Returns false if there are no more, or so many that their rows would swell the factors.
  bool add(const front_factors& factors) {
    const double small = std::pow(epsilon_of(factors.outline().stored), 0.25);
    const auto pivots = factors.read_pivots();
    const extent before = std::ranges::count(is_late_, 1);
    for (const std::int32_t v : order_)
      if (pivots[v].first < small) is_late_[v] = 1;
    const extent now = std::ranges::count(is_late_, 1);
    if (now == before || now > static_cast<extent>(64 + 8 * std::sqrt(order_.count())))
      return false;

    index_list moved =
        order_by(order_.count(), 2, [&](std::int32_t k) { return is_late_[order_[k]]; });
    for (std::int32_t& k : moved) k = order_[k];
    order_ = std::move(moved);
    const index_list places = inverse_of(matching_.row_order());
    const preparation same(order_.count());
    index_list rows;
    for (const auto& [size, row] : pivots) rows.push_back(places[row]);
    matching_ = matching_.then(
        preparation({rows, same.column_order(), same.row_scales(), same.column_scales()}));
    return true;
  }

  front_plan plan(const step_input& in) const {
    std::optional<any_host_matrix> copy;
    const any_host_matrix& a = in.system.sparse_host(copy);
    direct_options options = limits_of(in);
    options.order = order_;
    ordered_fronts ordered = order_fronts(a, options, in.exec.profile(), &matching_);
    ordered.chosen = chosen_;
    return plan_fronts(in.exec, a, ordered, options, 0);
  }

 private:
  std::optional<ordering> chosen_;
  index_list order_;
  preparation matching_;
  index_list is_late_ = index_list::filled(order_.count());
};

std::shared_ptr<front_factors> factored(const step_input& in, front_plan plan) {
  auto factors = std::make_shared<front_factors>(
      in.exec, std::move(plan), pivot_rule{in.options.pivot_tolerance, in.options.pivot_boost});
  factors->factor(in.matrix.values(), limits_of(in));
  return factors;
}

}  // namespace

operator_ref make_fronts(const step_input& in) {
  constexpr int most_rounds = 12;
  front_plan plan = in.system.plan_for(in.step, limits_of(in));
  if (!in.step.delays)
    return std::make_shared<front_inverse>(in.exec, factored(in, std::move(plan)));
  pivot_delays delays(plan, in.system.matching());
  std::shared_ptr<front_factors> factors = factored(in, std::move(plan));
  for (int round = 0; round < most_rounds && delays.add(*factors); ++round) {
    factors.reset();
    factors = factored(in, delays.plan(in));
  }
  return std::make_shared<front_inverse>(in.exec, factors);
}

void solve_with_fronts(executor& exec, const operator_ref& inverse, const csr_ref& a,
                       const matrix_ref& b, const matrix_ref& x) {
  const front_factors::line_map rows =
      dynamic_cast<front_inverse&>(*inverse).factors().map_of(false);
  residual_sizes last;
  refined_by_rows(inverse, a, rows, last).apply(exec, b, x);
}

}  // namespace clsolve::detail
