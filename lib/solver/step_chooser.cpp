#include "solver/step_chooser.hpp"

#include "core/fail.hpp"
#include "solver/pace.hpp"

#include <algorithm>

namespace clsolve::detail {
namespace {

/// An iteration may stall, and leaves x less accurate. Triangles do both more often than multigrid.
constexpr double risk_of_multigrid = 1.15;
constexpr double risk_of_triangles = 1.4;
/// Factors that take less than this are taken whatever an iteration might save.
constexpr double negligible_seconds = 0.02;
/// A prediction from a residual's pace is rough, and leaving wastes what was done.
constexpr double margin_for_leaving = 1.3;

std::string name_of(const solver_step& step) {
  const method_entry& method = entry_of(step.method);
  return method.form == method_form::sparse_direct ? "a sparse factorization"
                                                   : solver_attempt({step, ""}).description();
}

/// Why a step is taken with no comparison.
const char* shape_for(const solver_step& step) {
  return step.method == solver_method::triangular ? "the matrix is triangular"
                                                  : "over a third of the entries are not zero";
}

std::string compared(double cost, const solver_step& rival, double rival_cost) {
  return fmt::format("it was predicted to take {:.2g} times as long as {}", cost / rival_cost,
                     name_of(rival));
}

}  // namespace

step_chooser::step_chooser(matrix_analysis& matrix, const solver_options& options,
                           choice_terms terms)
    : matrix_(matrix),
      options_(options),
      terms_(std::move(terms)),
      forecast_(matrix, options, terms_.profile, terms_.type),
      free_(leaves_all_choices(options)) {}

std::optional<step_chooser::choice> step_chooser::next() {
  const std::vector<rung>& left = untried();
  if (!left.empty() && !is_iterative(left.front().step.method) && !left.front().most_work)
    return take(left.front().step,
                free_ ? shape_for(left.front().step) : "it keeps to the options");
  const std::optional<rung> iteration = best_iteration();
  if (iteration && !free_ && (tried_.empty() || !first_factorization()))
    return take(iteration->step, "it keeps to the options");

  const auto total = [&](const step_cost& cost) { return cost.total(terms_.solves); };
  const bool compares = iteration && !has_factored_;
  const double rival = compares ? total(cost_of_iteration(iteration->step)) : HUGE_VAL;
  const std::optional<step_cost> cost = factors_below(total, std::max(rival, negligible_seconds));
  const std::optional<rung> factors = first_factorization();
  if (cost && factors) {
    if (!compares) return take(factors->step, "it is the next factorization");
    return take(factors->step, total(*cost) > rival
                                   ? "the factors cost next to nothing"
                                   : compared(total(*cost), iteration->step, rival));
  }
  if (iteration) {
    const auto other = factors && compares ? cost_of_factors(*factors, false) : std::nullopt;
    return take(iteration->step, factors && other ? compared(rival, factors->step, total(*other))
                                                  : "no factorization is left within the limits");
  }
  if (std::exchange(has_ended_, true) || !best_slow_) return std::nullopt;
  return choice{best_slow_->step, true, "it came closest, and nothing else is left"};
}

std::optional<step_chooser::choice> step_chooser::for_accuracy(const solver_step& step,
                                                               double iterations) {
  const step_cost spent = forecast_.of_iteration(step, 0);
  const double allowed = is_iterative(step.method)
                             ? std::max(10 * (spent.total(1) + iterations * spent.iteration), 1.0)
                             : HUGE_VAL;
  const bool fits =
      factors_below([](const step_cost& c) { return c.total(1); }, allowed).has_value();
  const std::optional<rung> factors = first_factorization();
  if (!fits || !factors) return std::nullopt;
  return take(factors->step, "it may give a more accurate x");
}

std::optional<step_chooser::choice> step_chooser::instead_of(const solver_step& step,
                                                             double iterations, bool changing) {
  if (!free_ || !is_iterative(step.method)) return std::nullopt;
  const step_cost kept = forecast_.of_iteration(step, 0);
  const double each = kept.solve + iterations * kept.iteration + (changing ? kept.set_up : 0);
  const auto total = [&](const step_cost& cost) {
    return cost.total(terms_.solves) + (changing ? (terms_.solves - 1) * cost.set_up : 0);
  };
  const std::optional<step_cost> cost = factors_below(total, terms_.solves * each);
  const std::optional<rung> factors = first_factorization();
  if (!cost || !factors) return std::nullopt;
  return take(factors->step, fmt::format("over {:.0f} more solves, {}", terms_.solves,
                                         compared(total(*cost), step, terms_.solves * each)));
}

bool step_chooser::is_worth_finishing(const solver_step& step, double done, double remaining) {
  if (remaining == 0) return true;
  const auto patience = static_cast<double>(patience_for(matrix_.facts().size));
  if (!free_) return remaining <= patience;

  const step_cost cost = forecast_.of_iteration(step, terms_.digits);
  const double whole = (done + remaining) * cost.iteration;
  const double rest = (whole * terms_.solves - done * cost.iteration) / margin_for_leaving;
  const auto total = [&](const step_cost& other) { return other.total(terms_.solves); };
  const auto promises_more = [&](const rung& r) {
    return preconditioner_of(r.step).has_levels && total(cost_of_iteration(r.step)) < rest;
  };
  if (remaining <= patience && std::ranges::none_of(untried(), promises_more) &&
      (has_factored_ || !factors_below(total, rest)))
    return true;
  setback_ = std::max(setback_, whole / cost.solve);
  return false;
}

void step_chooser::note_tried(const solver_step& step) {
  tried_.push_back(step);
  if (untried_) std::erase_if(*untried_, [&](const rung& r) { return r.step == step; });
}

void step_chooser::forget_tried() {
  tried_.clear();
  untried_.reset();
  has_factored_ = false;
}

void step_chooser::note_slow(const solver_step& step, double residual) {
  if (!best_slow_ || residual < best_slow_->residual) best_slow_ = {step, residual};
}

void step_chooser::note_out_of_memory(const solver_step& step, std::string reason) {
  skipped_.push_back({step, std::move(reason), true});
  has_factored_ = false;
}

std::vector<rung>& step_chooser::untried() {
  if (untried_) return *untried_;
  std::vector<rung>& all = untried_.emplace(ladder_for(matrix_, options_, terms_.colours_first));
  std::erase_if(all, [&](const rung& r) { return std::ranges::count(tried_, r.step) > 0; });
  return all;
}

/// A matching that moves no row only scales. That changes a dense LU's pivots, but not a sparse
/// one's, so the sparse step would repeat the one without a matching.
bool step_chooser::would_repeat(const solver_step& step) {
  solver_step unmatched = step;
  unmatched.match = false;
  return step.match && !is_dense(step.method) && std::ranges::count(tried_, unmatched) > 0 &&
         !matrix_.matching_moves_rows();
}

/// The first of those that pass `test`. Any before it that would repeat a step are dropped.
std::optional<rung> step_chooser::first_such(const std::function<bool(const solver_step&)>& test) {
  std::vector<rung>& left = untried();
  for (auto r = left.begin(); r != left.end();) {
    if (!test(r->step)) {
      ++r;
    } else if (would_repeat(r->step)) {
      r = left.erase(r);
    } else {
      return *r;
    }
  }
  return std::nullopt;
}

/// Those with triangles keep their order, in which each is sturdier than the last.
std::optional<rung> step_chooser::best_iteration() {
  const auto with_levels = [&](bool wanted) {
    return first_such([&](const solver_step& step) {
      return is_iterative(step.method) && preconditioner_of(step).has_levels == wanted;
    });
  };
  const std::optional<rung> levels = with_levels(true);
  const std::optional<rung> triangles = with_levels(false);
  if (!levels || !triangles) return levels ? levels : triangles;
  const auto total = [&](const rung& r) { return cost_of_iteration(r.step).total(terms_.solves); };
  return total(*levels) < total(*triangles) ? levels : triangles;
}

std::optional<rung> step_chooser::first_factorization() {
  return first_such([](const solver_step& step) { return !is_iterative(step.method); });
}

/// With its risk, and with what the steps so far have shown.
step_cost step_chooser::cost_of_iteration(const solver_step& step) const {
  const bool has_levels = preconditioner_of(step).has_levels;
  const double risk = has_levels ? risk_of_multigrid : risk_of_triangles;
  step_cost cost = forecast_.of_iteration(step, terms_.digits);
  cost.set_up *= risk;
  cost.solve *= risk * (has_levels ? 1 : setback_);
  return cost;
}

/// Unless it is to be `exact`, this takes no ordering. It gives nothing, and drops the step, if
/// that turns out to be past the limits.
std::optional<step_cost> step_chooser::cost_of_factors(const rung& r, bool exact) {
  const auto drop = [&](std::string reason, bool for_memory) {
    skipped_.push_back({r.step, std::move(reason), for_memory});
    std::erase_if(untried(), [&](const rung& other) { return other.step == r.step; });
    return std::nullopt;
  };
  const auto n = static_cast<double>(matrix_.facts().size);
  std::optional<factor_size> size = is_dense(r.step.method)
                                        ? factor_size{work_of_dense_lu(matrix_.facts().size), n * n}
                                        : matrix_.known_size_of_factors(r.step);
  if (!size && !exact) return forecast_.of_factors(r.step, forecast_.guess_size(r.step), false);
  try {
    if (!size) size = matrix_.size_of_factors(r.step, terms_.progress);
  } catch (const error& e) {
    if (e.code() != error_code::out_of_memory) throw;
    return drop(e.what(), true);
  }
  if (size->multiply_adds > r.most_work.value_or(HUGE_VAL))
    return drop(fmt::format("that would take {:.1e} multiplications, and it takes on at most "
                            "{:.1e} unasked",
                            size->multiply_adds, r.most_work.value_or(0)),
                false);
  if (const double bytes = size->entries * size_of(terms_.type);
      bytes > static_cast<double>(terms_.bytes))
    return drop(fmt::format("the factors would take {:.0f} bytes, but the memory limit leaves {}",
                            bytes, terms_.bytes),
                true);
  return forecast_.of_factors(r.step, *size, true);
}

/// The cost of `first_factorization()`, if its `total` is below `rival`. The ordering is made if
/// the guess says that it will be, or if it costs little beside the rival, since the guess may be
/// far too high.
std::optional<step_cost> step_chooser::factors_below(
    const std::function<double(const step_cost&)>& total, double rival) {
  while (const std::optional<rung> r = first_factorization()) {
    std::optional<step_cost> cost = cost_of_factors(*r, false);
    if (!cost) continue;
    const double share = matrix_.survey().is_mesh() && matrix_.survey().diffusive ? 0.1 : 0.5;
    if (total(*cost) > rival && cost->analysis > std::max(share * rival, negligible_seconds))
      return std::nullopt;
    cost = cost_of_factors(*r, true);
    if (cost) return total(*cost) <= rival ? cost : std::nullopt;
  }
  return std::nullopt;
}

/// Only dense steps are ruled out here, since a sparse one's cost takes an ordering to find.
step_chooser::choice step_chooser::take(const solver_step& step, std::string rationale) {
  const bool is_last_hope = std::ranges::all_of(untried(), [&](const rung& r) {
    return r.step == step || (is_dense(r.step.method) && work_of_dense_lu(matrix_.facts().size) >
                                                             r.most_work.value_or(HUGE_VAL));
  });
  has_factored_ = has_factored_ || is_sparse_direct(step.method);
  return {step, is_last_hope, std::move(rationale)};
}

}  // namespace clsolve::detail
