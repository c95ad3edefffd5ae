#include "multigrid/cycle.hpp"

#include "blas/vector.hpp"
#include "codegen/krylov_families.hpp"
#include "codegen/snippets.hpp"

namespace clsolve::detail {
namespace {

/// Keeps the constant out of one cycle. See cycle_ends.cl.
class constant_remover {
 public:
  constant_remover(executor& exec, const level& first)
      : exec_(exec),
        first_(first),
        groups_(groups_for(exec, families::multigrid, first.rows(), krylov_groups_per_unit)),
        sums_(exec, first.pivots.ref().type, 2 * groups_) {}

  /// For b and then for x, each of which starts its buffer.
  void apply(const matrix_ref& v, bool second) const {
    const program_key key(families::multigrid, v.type);
    launch(exec_, key, "sum_elements", with_sums(exec_, families::multigrid, groups_, 1),
           {v.rows, {v.memory, v.rows}, sums_.memory(), second});
    launch(exec_, key, "subtract_mean", with_sums(exec_, families::multigrid, groups_, 2),
           {v.rows, {v.memory, v.rows}, sums_.memory(), second, first_.pivots, first_.grounded});
  }

 private:
  const executor& exec_;
  const level& first_;
  extent groups_;
  scratch sums_;
};

/// One application. Each right-hand side has been divided by its level's pivots.
class descent {
 public:
  descent(executor& exec, const hierarchy& all, const multigrid_cycle& cycle)
      : exec_(exec), all_(all), cycle_(cycle) {}

  void solve(std::size_t number, const matrix_ref& b, const matrix_ref& x) const {
    const level& here = all_.levels()[number];
    if (!here.inverse.ref().empty()) return solve_by_inverse(here, b, x);
    const scratch spare(exec_, x.type, x.rows);
    if (here.factors) return solve_by_factors(number, b, x, spare.ref());

    const std::vector<double> weights = cycle_.weights_for(here);
    // Each sweep writes to the other vector, and the last must write to x.
    const bool one_sweep = weights.size() == 1;
    matrix_ref now = one_sweep ? spare.ref() : x;
    matrix_ref next = one_sweep ? x : spare.ref();
    const auto sweep = [&](double weight) {
      here.matrix.multiply(exec_, next, {-weight, now}, {1, now}, {weight, b});
      std::swap(now, next);
    };
    if (one_sweep) {
      axpby(exec_, weights[0], b, 0, now);
    } else {
      // From zero, the first two sweeps take one product.
      here.matrix.multiply(exec_, now, {-weights[0] * weights[1], b}, {weights[0] + weights[1], b});
    }
    for (std::size_t k = 2; k < weights.size(); ++k) sweep(weights[k]);
    correct(number, b, now, next);
    for (const double weight : weights) sweep(weight);
  }

 private:
  void solve_by_inverse(const level& last, const matrix_ref& b, const matrix_ref& x) const {
    const extent team =
        std::min(exec_.profile().widest_team, exec_.target(x.type).group(families::multigrid));
    launch(exec_, {families::multigrid, x.type}, "solve_coarsest",
           {.x = groups_for(exec_, families::multigrid, x.rows * team),
            .barriers = team_sum_barriers(team)},
           {x.rows, team, last.inverse, b.memory, argument::array(x)});
  }

  void solve_by_factors(std::size_t number, const matrix_ref& b, const matrix_ref& x,
                        const matrix_ref& r) const {
    const level& here = all_.levels()[number];
    const std::size_t sweeps = cycle_.weights_for(here).size();
    here.factors->apply(exec_, b, x);
    for (std::size_t k = 1; k < 2 * sweeps; ++k) {
      if (k == sweeps) correct(number, b, x, r);
      here.matrix.multiply(exec_, r, {-1, x}, {1, b});
      here.factors->apply(exec_, r, r);
      axpby(exec_, 1, r, 1, x);
    }
  }

  /// Adds the next level's correction to x, if there is one, and overwrites r.
  void correct(std::size_t number, const matrix_ref& b, const matrix_ref& x,
               const matrix_ref& r) const {
    if (number + 1 == all_.levels().size()) return;
    const level& fine = all_.levels()[number];
    const level& coarse = all_.levels()[number + 1];
    const scratch coarse_b(exec_, x.type, coarse.rows());
    const scratch coarse_x(exec_, x.type, coarse.rows());
    fine.matrix.multiply(exec_, r, {-1, x}, {1, b});
    fine.restriction.multiply(exec_, coarse_b.ref(), {1, r});
    solve(number + 1, coarse_b.ref(), coarse_x.ref());
    const std::vector<double>& visits = coarse.visits;
    const scratch more(exec_, x.type, visits.size() > 1 ? coarse.rows() : 0);
    for (std::size_t k = 1; k < visits.size(); ++k) {
      coarse.matrix.multiply(exec_, coarse_b.ref(),
                             {-visits[k - 1], k == 1 ? coarse_x.ref() : more.ref()},
                             {1, coarse_b.ref()});
      solve(number + 1, coarse_b.ref(), more.ref());
      axpby(exec_, visits[k] / visits[0], more.ref(), 1, coarse_x.ref());
    }
    fine.prolongator.multiply(exec_, x, {visits[0], coarse_x.ref()}, {1, x});
  }

  executor& exec_;
  const hierarchy& all_;
  const multigrid_cycle& cycle_;
};

}  // namespace

std::vector<double> multigrid_cycle::weights_for(const level& l) const {
  // The smoother has more to do above linear elements, and more again under cubics, which have
  // over ten unknowns for each at a vertex.
  int sweeps = sweeps_;
  if (l.onto == coarsening::vertices) sweeps += l.rows() > 10 * l.restriction.rows() ? 2 : 1;
  if (smoother_ != amg_smoother::chebyshev) return std::vector<double>(to_size(sweeps), 1);
  std::vector<double> weights = chebyshev_weights(sweeps);
  // Convection spreads the eigenvalues over the disc whose diameter is from 0 to 1. A weight over 2
  // would magnify some errors there, and coarse levels need a margin below that.
  if (l.is_skew)
    for (double& weight : weights) weight = std::min(weight, 1.6);
  return weights;
}

void multigrid_cycle::apply(executor& exec, const hierarchy& levels, const matrix_ref& b,
                            const matrix_ref& x) const {
  const level& first = levels.levels().front();
  const bool floating = levels.is_floating();
  const scratch scaled(exec, b.type, b.rows);
  const constant_remover constant(exec, first);
  if (floating) {
    assign(exec, b, scaled.ref());
    constant.apply(scaled.ref(), false);
  }
  const matrix_ref& given = floating ? scaled.ref() : b;
  launch_loop(exec, {families::multigrid, b.type}, "divide_by_pivots", b.rows,
              {b.rows, first.pivots, argument::vector(given), given.conjugated, scaled.memory()});
  const descent cycle(exec, levels, *this);
  if (is_contiguous(x) && !x.conjugated && !floating) return cycle.solve(0, scaled.ref(), x);
  const scratch solution(exec, x.type, x.rows);
  cycle.solve(0, scaled.ref(), solution.ref());
  if (floating) constant.apply(solution.ref(), true);
  assign(exec, solution.ref(), x);
}

double multigrid_cycle::work(const hierarchy& levels) const {
  extent total = 0;
  extent visits = 1;
  for (const level& l : levels.levels()) {
    visits *= std::ssize(l.visits);
    const extent sweeps = 2 * std::ssize(weights_for(l));
    const extent smoothing = sweeps * l.matrix.entries() * (l.factors ? 2 : 1);
    total += visits * (l.inverse.ref().empty() ? smoothing + 2 * l.prolongator.entries()
                                               : l.inverse.ref().rows);
  }
  return static_cast<double>(total);
}

}  // namespace clsolve::detail
