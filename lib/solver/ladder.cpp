#include "solver/ladder.hpp"

#include "core/fail.hpp"

#include <algorithm>
#include <cmath>

namespace clsolve::detail {
namespace {

using enum solver_method;
using kind = preconditioner_kind;

/// The most multiplications of a dense LU as the last resort. Its factors take a gigabyte.
constexpr double largest_dense_resort = work_of_dense_lu(12000);
/// The most multiplications of a sparse factorization that the user did not ask for.
constexpr double largest_sparse_resort = 2e11;

std::vector<rung> sparse_ladder(const matrix_facts& facts, bool definite) {
  std::vector<rung> ladder;
  ladder.reserve(12);
  const auto add_direct = [&](double most_work) {
    if (definite)
      ladder.push_back({{direct, kind::ic, complete_fill, ordering::minimum_degree}, most_work});
    // A quasi-definite matrix factors stably as it is, and a matching would spoil that.
    if (facts.hermitian && facts.full_diagonal && !facts.positive_diagonal)
      ladder.push_back({{direct, kind::ilu, complete_fill, ordering::minimum_degree}, most_work});
    for (const bool large_boost : {false, true})
      ladder.push_back(
          {{direct, kind::ilu, complete_fill, ordering::minimum_degree, true, large_boost},
           most_work});
  };
  if (definite) {
    ladder.push_back({{cg, kind::ic}});
  } else {
    if (facts.full_diagonal) ladder.push_back({{bicgstab, kind::ilu}});
    ladder.push_back({{bicgstab, kind::ilu, 0, ordering::natural, true}});
  }
  // About a second's work on a CPU, or that of a few hundred iterations with fill.
  add_direct(std::max(2e9, 5e3 * static_cast<double>(facts.nonzeros)));
  if (definite) ladder.push_back({{cg, kind::ic, 2, ordering::reverse_cuthill_mckee}});
  ladder.push_back({{gmres, kind::ilu, 2, ordering::reverse_cuthill_mckee, true}});
  ladder.push_back({{bicgstab, kind::ilu, 4, ordering::reverse_cuthill_mckee, true}});
  add_direct(largest_sparse_resort);
  return ladder;
}

/// Makes a sparse step keep to the user's choices. Returns false if it is of another kind.
bool constrain(rung& r, const solver_options& o) {
  solver_step& step = r.step;
  if (o.method == direct) {
    r.most_work.reset();
    if (step.method != direct) return false;
  } else if (o.method || o.preconditioner || o.fill) {
    if (step.method == direct) return false;
    step.method = o.method.value_or(step.method);
  }
  if (o.method == cg) step = {cg, kind::ic, step.fill, step.ordering};
  step.preconditioner = o.preconditioner.value_or(step.preconditioner);
  step.fill = o.fill.value_or(step.fill);
  if (step.preconditioner < kind::ilu)
    step = {step.method, step.preconditioner, 0, ordering::natural, step.match};
  step.ordering = o.ordering.value_or(step.ordering);
  step.match = o.match.value_or(step.match);
  if (step.preconditioner == kind::ic || step.preconditioner == kind::none) {
    step.match = step.large_boost = false;
    return !o.match.value_or(false) || o.preconditioner == kind::none;
  }
  return step.method != cg || !step.match;
}

}  // namespace

bool operator==(const solver_step& a, const solver_step& b) {
  return a.method == b.method && a.preconditioner == b.preconditioner && a.fill == b.fill &&
         a.ordering == b.ordering && a.match == b.match && a.large_boost == b.large_boost;
}

void check_choices(const matrix_facts& facts, const solver_options& o) {
  require(o.fill.value_or(0) >= 0, "the level of fill cannot be negative");
  require(
      facts.hermitian || (o.method != cg && o.method != cholesky && o.preconditioner != kind::ic),
      "CG, Cholesky and IC need a symmetric or Hermitian matrix, and this one is not");
  require(o.method != triangular || facts.lower_triangular || facts.upper_triangular,
          "substitution needs a triangular matrix, and this one is not");
  const bool factored = o.preconditioner.value_or(kind::ilu) >= kind::ilu;
  const bool iterative = is_iterative(o.method.value_or(gmres));
  require(!o.fill || (factored && iterative),
          "a level of fill goes only with the preconditioners ILU and IC");
  require(iterative || !o.preconditioner || (o.method == direct && factored),
          "that preconditioner goes only with CG, BiCGStab and GMRES");
  require(iterative || o.method == direct || (!o.ordering && !o.match),
          "an ordering or a matching goes only with a sparse factorization");
  require(!o.match.value_or(false) || (o.method != cg && o.preconditioner != kind::ic),
          "a matching would spoil the symmetry that CG and IC need");
}

bool leaves_all_choices(const solver_options& o) {
  return !o.method && !o.preconditioner && !o.fill && !o.ordering && !o.match;
}

std::vector<rung> ladder_for(const matrix_facts& facts, const solver_options& o) {
  const bool free = leaves_all_choices(o);
  if (o.method == triangular || (free && facts.triangular())) return {{{triangular}}};
  if (o.method == cholesky) return {{{cholesky}}};

  std::vector<rung> ladder;
  ladder.reserve(20);
  const auto add_dense_lu = [&](std::optional<double> most_work) {
    ladder.push_back({{lu}, most_work});
    // Partial pivoting goes by size, so rows in different units can mislead it.
    if (facts.badly_scaled) ladder.push_back({{.method = lu, .match = true}, most_work});
  };
  const bool definite = facts.definite() && !o.match.value_or(false);
  if (free && facts.crowded() && definite) ladder.push_back({{cholesky}});
  if (o.method == lu || (free && facts.crowded())) add_dense_lu(std::nullopt);
  if (o.method == lu) return ladder;
  // If there is no room for a dense matrix, there may still be for these.
  for (rung r : sparse_ladder(facts, definite))
    if (constrain(r, o)) ladder.push_back(r);
  if (free) add_dense_lu(largest_dense_resort);
  return ladder;
}

extent patience_for(extent size) {
  return 300 + 2 * static_cast<extent>(std::sqrt(static_cast<double>(size)));
}

void pace::note(double residual) {
  latest_ = residual;
  least_.push_back(least_.empty() ? residual : std::min(least_.back(), residual));
}

bool pace::has_stalled() const {
  return least_.size() >= 50 && least_.back() > least_[least_.size() / 2] / 2;
}

/// From a tenth of the patience on, the gain of the latter half of the iterations is extrapolated.
bool pace::is_hopeless() const {
  if (latest_ > 1e10 * least_.front()) return true;
  const extent done = std::ssize(least_);
  if (done < std::max<extent>(patience_ / 10, 10) || least_.back() <= tolerance_) return false;
  const extent half = done / 2;
  const double gained = std::log(least_[to_size(half) - 1] / least_.back());
  const double needed = std::log(least_.back() / tolerance_);
  return needed * static_cast<double>(done - half) > gained * static_cast<double>(patience_);
}

}  // namespace clsolve::detail
