#include "multigrid/cycle.hpp"

#include "blas/vector.hpp"
#include "codegen/krylov_families.hpp"

#include <numbers>

namespace clsolve::detail {
namespace {

bool is_visited_twice(const hierarchy& all, std::size_t number) {
  return number == twice_visited_level && number + 1 < all.levels().size() &&
         !all.levels()[0].petrov;
}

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
  descent(executor& exec, const hierarchy& all, const std::vector<double>& weights)
      : exec_(exec), all_(all), weights_(weights) {}

  void solve(std::size_t number, const matrix_ref& b, const matrix_ref& x) const {
    const level& here = all_.levels()[number];
    if (!here.inverse.ref().empty())
      return launch_loop(exec_, {families::multigrid, x.type}, "solve_coarsest", x.rows,
                         {x.rows, here.inverse, b.memory, argument::array(x)});
    const scratch spare(exec_, x.type, x.rows);
    if (here.factors) return solve_by_factors(number, b, x, spare.ref());

    // Each sweep writes to the other vector, and the last must write to x.
    const bool one_sweep = weights_.size() == 1;
    matrix_ref now = one_sweep ? spare.ref() : x;
    matrix_ref next = one_sweep ? x : spare.ref();
    const auto sweep = [&](double weight) {
      here.matrix.multiply(exec_, next, {-weight, now}, {1, now}, {weight, b});
      std::swap(now, next);
    };
    if (one_sweep) {
      axpby(exec_, weights_[0], b, 0, now);
    } else {
      // From zero, the first two sweeps take one product.
      here.matrix.multiply(exec_, now, {-weights_[0] * weights_[1], b},
                           {weights_[0] + weights_[1], b});
    }
    for (std::size_t k = 2; k < weights_.size(); ++k) sweep(weights_[k]);
    correct(number, b, now, next);
    for (const double weight : weights_) sweep(weight);
  }

 private:
  void solve_by_factors(std::size_t number, const matrix_ref& b, const matrix_ref& x,
                        const matrix_ref& r) const {
    const level& here = all_.levels()[number];
    here.factors->apply(exec_, b, x);
    for (std::size_t k = 1; k < 2 * weights_.size(); ++k) {
      if (k == weights_.size()) correct(number, b, x, r);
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
    if (is_visited_twice(all_, number + 1)) {
      const scratch more(exec_, x.type, coarse.rows());
      coarse.matrix.multiply(exec_, coarse_b.ref(), {-1, coarse_x.ref()}, {1, coarse_b.ref()});
      solve(number + 1, coarse_b.ref(), more.ref());
      axpby(exec_, 1, more.ref(), 1, coarse_x.ref());
    }
    fine.prolongator.multiply(exec_, x, {1, coarse_x.ref()}, {1, x});
  }

  executor& exec_;
  const hierarchy& all_;
  const std::vector<double>& weights_;
};

}  // namespace

multigrid_cycle::multigrid_cycle(const amg_options& options)
    : weights_(to_size(options.sweeps), 1) {
  if (options.smoother != amg_smoother::chebyshev) return;
  // The reciprocals of the roots of Chebyshev's polynomial of the fourth kind, which Lottes showed
  // to suit multigrid. It needs no lower bound on the eigenvalues.
  for (int k = 0; k < options.sweeps; ++k)
    weights_[to_size(k)] =
        std::pow(std::sin(std::numbers::pi * (options.sweeps - k) / (2 * options.sweeps + 1)), -2);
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
  const descent cycle(exec, levels, weights_);
  if (is_contiguous(x) && !x.conjugated && !floating) return cycle.solve(0, scaled.ref(), x);
  const scratch solution(exec, x.type, x.rows);
  cycle.solve(0, scaled.ref(), solution.ref());
  if (floating) constant.apply(solution.ref(), true);
  assign(exec, solution.ref(), x);
}

double multigrid_cycle::work(const hierarchy& levels) const {
  const extent sweeps = 2 * std::ssize(weights_);
  extent total = 0;
  extent visits = 1;
  for (std::size_t number = 0; const level& l : levels.levels()) {
    if (is_visited_twice(levels, number++)) visits *= 2;
    const extent smoothing = sweeps * l.matrix.entries() * (l.factors ? 2 : 1);
    total += visits * (l.inverse.ref().empty() ? smoothing + 2 * l.prolongator.entries()
                                               : l.inverse.ref().rows);
  }
  return static_cast<double>(total);
}

}  // namespace clsolve::detail
