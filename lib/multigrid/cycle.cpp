#include "multigrid/cycle.hpp"

#include "blas/vector.hpp"
#include "codegen/krylov_families.hpp"
#include "codegen/snippets.hpp"
#include "distributed/sums.hpp"

namespace clsolve::detail {
namespace {

/// Keeps the constant out of one cycle. See cycle_ends.cl.
class constant_remover {
 public:
  constant_remover(executor& exec, const level& first)
      : exec_(exec),
        first_(first),
        groups_(groups_for(exec, families::multigrid, first.rows(), krylov_groups_per_unit)),
        sums_(exec, first.pivots.ref().type, 2 * groups_),
        common_pivot_(exec, first.pivots.ref().type, ranks().is_alone() ? 0 : 1) {
    if (ranks().is_alone()) return;
    const matrix_ref& one = common_pivot_.ref();
    first.rows() > 0 ? assign(exec, row_range(first.pivots.ref(), 0, 1), one) : set_zero(exec, one);
    pool_sums(exec, ranks(), one, 1);
  }

  /// For b and then for x, each of which starts its buffer.
  void apply(const matrix_ref& v, bool second) const {
    const program_key key(families::multigrid, v.type);
    launch(exec_, key, "sum_elements", with_sums(exec_, families::multigrid, groups_, 1),
           {v.rows, {v.memory, v.rows}, sums_.memory(), second});
    pool_sums(exec_, ranks(), row_range(sums_.ref(), second ? groups_ : 0, groups_), groups_);
    launch(exec_, key, "subtract_mean", with_sums(exec_, families::multigrid, groups_, 2),
           {v.rows,
            first_.total_rows,
            {v.memory, v.rows},
            sums_.memory(),
            second,
            ranks().is_alone() ? first_.pivots.ref().memory : common_pivot_.memory(),
            first_.grounded});
  }

 private:
  const rank_group& ranks() const { return first_.modes->ranks(); }

  const executor& exec_;
  const level& first_;
  extent groups_;
  scratch sums_;
  /// Across ranks, the sum of their first pivots.
  scratch common_pivot_;
};

/// One application. Each right-hand side has been divided by its level's pivots, and each vector
/// has room for ghosts.
class descent {
 public:
  descent(executor& exec, const std::deque<level>& all, const multigrid_cycle& cycle)
      : exec_(exec), all_(all), cycle_(cycle) {}

  void solve(std::size_t number, const matrix_ref& b, const matrix_ref& x) const {
    const level& here = all_[number];
    if (!here.inverse.ref().empty()) return solve_by_inverse(here, b, x);
    if (here.solver) return here.solver->apply(exec_, b, x);
    const scratch spare(exec_, x.type, x.rows);
    if (here.factors) return solve_by_factors(number, b, x, spare.ref());

    const std::vector<double> weights = cycle_.weights_for(here);
    // Each sweep writes to the other vector, and the last must write to x.
    const bool one_sweep = weights.size() == 1;
    matrix_ref now = one_sweep ? spare.ref() : x;
    matrix_ref next = one_sweep ? x : spare.ref();
    const auto sweep = [&](double weight) {
      multiply(here, next, {-weight, now}, {1, now}, {weight, b});
      std::swap(now, next);
    };
    if (one_sweep) {
      axpby(exec_, weights[0], b, 0, now);
    } else {
      // From zero, the first two sweeps take one product.
      multiply(here, now, {-weights[0] * weights[1], b}, {weights[0] + weights[1], b});
    }
    for (std::size_t k = 2; k < weights.size(); ++k) sweep(weights[k]);
    correct(number, b, now, next);
    for (const double weight : weights) sweep(weight);
  }

 private:
  /// y = A x + u + b, for a matrix with the rows of one level and the columns of another.
  void multiply(const packed_matrix& a, const level& down, const level& across, const matrix_ref& y,
                const multiple& x, const multiple& u = {}, const multiple& b = {}) const {
    if (down.is_transposed) {
      a.multiply(exec_, y, x, u, b);
      down.unknowns().collect(exec_, y, reduction::sum_of_scalars);
    } else {
      across.unknowns().share(exec_, x.vector);
      a.multiply(exec_, down.unknowns().own_part(y), x, u, b);
    }
  }
  void multiply(const level& l, const matrix_ref& y, const multiple& x, const multiple& u,
                const multiple& b = {}) const {
    multiply(l.matrix, l, l, y, x, u, b);
  }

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
    const level& here = all_[number];
    const std::size_t sweeps = cycle_.weights_for(here).size();
    here.factors->apply(exec_, b, x);
    for (std::size_t k = 1; k < 2 * sweeps; ++k) {
      if (k == sweeps) correct(number, b, x, r);
      multiply(here, r, {-1, x}, {1, b});
      here.factors->apply(exec_, r, r);
      axpby(exec_, 1, r, 1, x);
    }
  }

  /// Adds the next level's correction to x, if there is one, and overwrites r.
  void correct(std::size_t number, const matrix_ref& b, const matrix_ref& x,
               const matrix_ref& r) const {
    if (number + 1 == all_.size()) return;
    const level& fine = all_[number];
    const level& coarse = all_[number + 1];
    const scratch coarse_b(exec_, x.type, coarse.rows());
    const scratch coarse_x(exec_, x.type, coarse.rows());
    multiply(fine, r, {-1, x}, {1, b});
    multiply(fine.restriction, coarse, fine, coarse_b.ref(), {1, r});
    solve(number + 1, coarse_b.ref(), coarse_x.ref());
    const std::vector<double>& visits = coarse.visits;
    const scratch more(exec_, x.type, visits.size() > 1 ? coarse.rows() : 0);
    for (std::size_t k = 1; k < visits.size(); ++k) {
      multiply(coarse, coarse_b.ref(), {-visits[k - 1], k == 1 ? coarse_x.ref() : more.ref()},
               {1, coarse_b.ref()});
      solve(number + 1, coarse_b.ref(), more.ref());
      axpby(exec_, visits[k] / visits[0], more.ref(), 1, coarse_x.ref());
    }
    multiply(fine.prolongator, fine, coarse, x, {visits[0], coarse_x.ref()}, {1, x});
  }

  executor& exec_;
  const std::deque<level>& all_;
  const multigrid_cycle& cycle_;
};

/// `y` starts its buffer, and may be b.
void divide_by_pivots(const executor& exec, const level& first, const matrix_ref& b, cl_mem y) {
  launch_loop(exec, {families::multigrid, b.type}, "divide_by_pivots", b.rows,
              {b.rows, first.pivots, argument::vector(b), b.conjugated, y});
}

}  // namespace

std::vector<double> multigrid_cycle::weights_for(const level& l) const {
  const int sweeps = sweeps_ + l.more_sweeps;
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
  const halo& unknowns = first.unknowns();
  const scratch scaled(exec, b.type, first.rows());
  const matrix_ref own = unknowns.own_part(scaled.ref());
  std::optional<constant_remover> constant;
  if (levels.is_floating()) {
    assign(exec, b, own);
    constant.emplace(exec, first).apply(own, false);
  }
  divide_by_pivots(exec, first, constant ? own : b, scaled.memory());
  const descent cycle(exec, levels.levels(), *this);
  if (is_contiguous(x) && !x.conjugated && !constant && unknowns.ghosts() == 0)
    return cycle.solve(0, scaled.ref(), x);
  const scratch solution(exec, x.type, first.rows());
  cycle.solve(0, scaled.ref(), solution.ref());
  if (constant) constant->apply(unknowns.own_part(solution.ref()), true);
  assign(exec, unknowns.own_part(solution.ref()), x);
}

void multigrid_cycle::apply_transposed(executor& exec, const std::deque<level>& levels,
                                       const matrix_ref& b, const matrix_ref& x) const {
  const level& first = levels.front();
  const halo& unknowns = first.unknowns();
  const scratch given(exec, b.type, first.rows());
  const scratch solution(exec, x.type, first.rows());
  assign(exec, b, unknowns.own_part(given.ref()));
  set_zero(exec, unknowns.ghost_part(given.ref()));
  descent(exec, levels, *this).solve(0, given.ref(), solution.ref());
  divide_by_pivots(exec, first, unknowns.own_part(solution.ref()), solution.memory());
  assign(exec, unknowns.own_part(solution.ref()), x);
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
