#include "solver/planner.hpp"

#include "core/fail.hpp"

#include <algorithm>

namespace clsolve::detail {
namespace {

/// Factors that take less than this are taken whatever an iteration might save.
constexpr double negligible_seconds = 0.02;
/// An iteration may stall and leaves x less accurate, so it has to promise this much over factors.
/// A prediction is as uncertain, so another step has to promise as much over one that is running.
constexpr double margin = 1.3;
/// A step that has been left this often is not come back to.
constexpr extent most_runs = 3;

std::string name_of(const solver_step& step) {
  return is_sparse_direct(step.method) ? "a sparse factorization"
                                       : solver_attempt({step, ""}).description();
}

std::string compared(double cost, const solver_step& rival, double rival_cost) {
  return fmt::format("it was predicted to take {:.2g} times as long as {}", cost / rival_cost,
                     name_of(rival));
}

/// With room for the contributions and the lists too.
bool fits_in_full(factor_size size, const choice_terms& terms) {
  return 1.5 * size.entries * size_of(terms.type) <= static_cast<double>(terms.bytes);
}

}  // namespace

planner::planner(matrix_analysis& matrix, const solver_options& options, choice_terms terms)
    : matrix_(matrix),
      options_(options),
      terms_(std::move(terms)),
      costs_(matrix, options, terms_.profile, terms_.type),
      free_(leaves_all_choices(options)) {}

std::optional<planner::choice> planner::next() {
  if (const std::optional<choice> chosen = std::exchange(successor_, std::nullopt))
    return take(chosen->step, chosen->rationale);
  const std::optional<candidate> first = first_such([](const solver_step&) { return true; });
  const bool iterates = first && is_iterative(first->step.method);
  if (first && (iterates ? !free_ && tried_.empty() : !first->most_work)) {
    const char* shape = first->step.method == solver_method::triangular
                            ? "the matrix is triangular"
                            : "over a third of the entries are not zero";
    return take(sized_for_precision(first->step), free_ ? shape : "it keeps to the options");
  }

  const auto iteration =
      cheapest_iteration([](const solver_step&) { return true; }, &slow_step::at_best);
  if (!iteration || has_factored_) {
    if (const auto factors = factors_below(HUGE_VAL))
      return take(factors->step, "it is the next factorization");
  } else if (const auto factors =
                 factors_below(std::max(margin * iteration->cost, negligible_seconds))) {
    return take(factors->step, factors->cost > margin * iteration->cost
                                   ? "the factors cost next to nothing"
                                   : compared(factors->cost, iteration->step, iteration->cost));
  }
  if (!iteration) return std::nullopt;
  const std::optional<candidate> factors = first_factorization();
  const std::optional<priced_step> priced =
      factors ? cost_of_factors(*factors, false) : std::nullopt;
  return take(iteration->step,
              priced ? compared(iteration->cost, priced->step, priced->cost.total(terms_.solves))
                     : "no factorization is left within the limits");
}

std::optional<planner::choice> planner::for_accuracy(const solver_step& step, double iterations) {
  const std::optional<candidate> first = first_factorization();
  // Stable factors in the matrix's own precision are bettered only by scaling it first.
  const bool may_gain = is_iterative(step.method) || step.in_single ||
                        (is_dense(step.method) && !step.match && matrix_.facts().badly_scaled);
  if (!first || (!may_gain && !terms_.is_emulated)) return std::nullopt;
  double allowed = may_gain ? HUGE_VAL : negligible_seconds;
  if (is_iterative(step.method))
    allowed = std::max(10 * costs_.of_iteration(step, iterations).total(1), 1.0);
  const auto factors = factors_below(allowed, [](const step_cost& cost) { return cost.total(1); });
  return factors ? std::optional(take(factors->step, "it may give a more accurate x"))
                 : std::nullopt;
}

std::optional<planner::choice> planner::instead_of(const solver_step& step, double iterations,
                                                   bool changing) {
  if (!free_ || !is_iterative(step.method)) return std::nullopt;
  const step_cost kept = costs_.of_iteration(step, iterations);
  const double rival = terms_.solves * (kept.solve + (changing ? kept.set_up : 0));
  const auto factors = factors_below(rival, [&](const step_cost& cost) {
    return cost.total(terms_.solves) + (changing ? (terms_.solves - 1) * cost.set_up : 0);
  });
  if (!factors) return std::nullopt;
  return take(factors->step, fmt::format("over {:.0f} more solves, {}", terms_.solves,
                                         compared(factors->cost, step, rival)));
}

bool planner::is_worth_finishing(const solver_step& step, double work, const pace& rate,
                                 extent allowed) {
  const double remaining = rate.remaining_at_best();
  if (remaining == 0) return true;
  const auto done = static_cast<double>(rate.iterations());
  // The residual of elasticity rises at first, even where its modes make multigrid quick.
  if (costs_.gains_from_modes(step) && 1.5 * done < costs_.hoped_iterations(step, terms_.digits))
    return true;
  const step_cost cost = costs_.of_iteration(step, done + remaining, work);
  const double rest = cost.solve * terms_.solves + (remaining - done) / 2 * cost.iteration;
  const double rival = remaining > static_cast<double>(allowed) ? HUGE_VAL : rest / margin;

  surprise_of(step) =
      std::max((done + remaining) / costs_.hoped_iterations(step, terms_.digits), 1.0);
  // If a diagonal was expected to do and is slow, the survey has misjudged triangles too.
  if (tried_.empty() && &surprise_of(step) == surprises_.data())
    surprises_[1] = std::max(surprises_[1], surprises_[0]);
  const double spent = spent_ + costs_.of_iteration(step, 0, work).set_up + done * cost.iteration;

  // A weaker preconditioner does better only where a stronger one is unstable, and gets nowhere.
  const bool is_level = rate.remaining() > static_cast<double>(allowed);
  const auto root = [&](const solver_step& s) {
    return costs_.hoped_iterations(s, 1) * std::sqrt(entry_of(s.method).products);
  };
  const auto may_do_better = [&](const solver_step& other) {
    const bool was_left = std::ranges::count(slow_, other, &slow_step::step) > 0;
    return other != step &&
           (was_left || root(other) < root(step) ||
            (is_level && !preconditioner_of(step).has_levels) || std::isinf(rival));
  };
  std::optional<offer> best = cheapest_iteration(may_do_better, &slow_step::remaining);
  if (best && best->cost >= rival) best.reset();
  // What has been spent counts against further guesses, so they cost at most as much as factors.
  if (const auto factors = has_factored_
                               ? std::nullopt
                               : factors_below(best ? std::min(best->cost + spent, rival) : rival))
    best = factors;
  if (!best) return true;

  spent_ = spent;
  note_tried(step);
  slow_.push_back({step, rate.remaining(), remaining});
  successor_ = {best->step, compared(best->cost, step, rest) + " to finish"};
  return false;
}

void planner::note_tried(const solver_step& step) {
  tried_.push_back(step);
  if (untried_) std::erase_if(*untried_, [&](const candidate& c) { return c.step == step; });
}

void planner::forget_tried() {
  tried_.clear();
  slow_.clear();
  untried_.reset();
  has_factored_ = false;
  surprises_.fill(1);
  spent_ = 0;
}

void planner::note_out_of_memory(const solver_step& step, std::string reason) {
  skipped_.push_back({step, std::move(reason), true});
  has_factored_ = false;
}

double& planner::surprise_of(const solver_step& step) {
  const preconditioner_entry& made = preconditioner_of(step);
  return made.has_levels ? surprises_.back() : surprises_.at(made.is_factorization ? 1 : 0);
}

std::vector<candidate>& planner::untried() {
  if (untried_) return *untried_;
  std::vector<candidate>& all =
      untried_.emplace(candidates_for(matrix_, options_, terms_.colours_first));
  std::erase_if(all, [&](const candidate& c) { return std::ranges::count(tried_, c.step) > 0; });
  return all;
}

/// A matching that moves no row only scales. That changes a dense LU's pivots, but not a sparse
/// one's, so the sparse step would repeat the one without a matching.
bool planner::would_repeat(const solver_step& step) {
  solver_step unmatched = step;
  unmatched.match = false;
  return step.match && !is_dense(step.method) && std::ranges::count(tried_, unmatched) > 0 &&
         !matrix_.matching_moves_rows();
}

/// The first of those that pass `test`. Any before it that would repeat a step are dropped.
std::optional<candidate> planner::first_such(const step_test& test) {
  std::vector<candidate>& left = untried();
  for (auto c = left.begin(); c != left.end();) {
    if (!test(c->step)) {
      ++c;
    } else if (would_repeat(c->step)) {
      c = left.erase(c);
    } else {
      return *c;
    }
  }
  return std::nullopt;
}

std::optional<candidate> planner::first_factorization() {
  return first_such([](const solver_step& step) { return !is_iterative(step.method); });
}

/// Among the untried, and those that were left, which are expected to need `iterations`.
std::optional<planner::offer> planner::cheapest_iteration(const step_test& test,
                                                          double slow_step::* iterations) {
  std::optional<offer> best;
  const auto consider = [&](const solver_step& step, double count) {
    const double cost = costs_.of_iteration(step, count).total(terms_.solves);
    if ((!best || cost < best->cost) && test(step) && !would_repeat(step)) best = {step, cost};
  };
  for (const candidate& c : untried())
    if (is_iterative(c.step.method))
      consider(c.step, surprise_of(c.step) * costs_.hoped_iterations(c.step, terms_.digits));
  for (const slow_step& s : slow_)
    if (std::ranges::count(tried_, s.step) < most_runs) consider(s.step, s.*iterations);
  return best;
}

/// Unless it is to be `exact`, this takes no ordering. It gives nothing, and drops the step, if
/// that turns out to be past the limits.
std::optional<planner::priced_step> planner::cost_of_factors(const candidate& c, bool exact) {
  const auto drop = [&](std::string reason, bool for_memory) {
    skipped_.push_back({c.step, std::move(reason), for_memory});
    std::erase_if(untried(), [&](const candidate& other) { return other.step == c.step; });
    return std::nullopt;
  };
  const auto n = static_cast<double>(matrix_.facts().size);
  std::optional<factor_size> size = is_dense(c.step.method)
                                        ? factor_size{work_of_dense_lu(matrix_.facts().size), n * n}
                                        : matrix_.known_size_of_factors(c.step);
  if (!size && !exact) return in_best_precision(c.step, costs_.guess_size(c.step), false);
  try {
    if (!size) size = matrix_.size_of_factors(c.step, terms_.progress);
  } catch (const error& e) {
    if (e.code() != error_code::out_of_memory) throw;
    return drop(e.what(), true);
  }
  if (size->multiply_adds > c.most_work.value_or(HUGE_VAL))
    return drop(fmt::format("that would take {:.1e} multiplications, and it takes on at most "
                            "{:.1e} unasked",
                            size->multiply_adds, c.most_work.value_or(0)),
                false);
  const priced_step best = in_best_precision(c.step, *size, true);
  const element_type stored = best.step.in_single ? single_type(terms_.type) : terms_.type;
  if (const double bytes = size->entries * size_of(stored);
      bytes > static_cast<double>(terms_.bytes))
    return drop(fmt::format("the factors would take {:.0f} bytes, but the memory limit leaves {}",
                            bytes, terms_.bytes),
                true);
  return best;
}

/// Single precision is tried once. Its rounds of refinement are a guess, so it must gain with a few
/// more.
planner::priced_step planner::in_best_precision(const solver_step& step, factor_size size,
                                                bool ordered) const {
  const priced_step full{step, costs_.of_factors(step, size, ordered)};
  solver_step single = step;
  single.in_single = true;
  if (!is_sparse_direct(step.method) || !is_double(terms_.type) ||
      options_.single_precision == false || std::ranges::count(tried_, single) > 0)
    return full;
  const priced_step halved{single, costs_.of_factors(single, size, ordered)};
  if (options_.single_precision == true) return halved;
  // These options are about factors in the matrix's own precision, and a probe must vouch for
  // others.
  if (options_.pivot_tolerance || options_.pivot_threshold || !options_.estimate_error ||
      matrix_.is_singular() || std::ranges::any_of(tried_, &solver_step::in_single))
    return full;
  const double gain = full.cost.total(terms_.solves) - halved.cost.total(terms_.solves);
  const bool wins = gain > std::max(4 * halved.cost.iteration, negligible_seconds);
  return wins || !fits_in_full(size, terms_) ? halved : full;
}

/// For a step that is taken whatever it costs. If the ordering fails, so will the step.
solver_step planner::sized_for_precision(const solver_step& step) {
  if (!is_sparse_direct(step.method) || !is_double(terms_.type)) return step;
  try {
    const std::optional<factor_size> known = matrix_.known_size_of_factors(step);
    return in_best_precision(step, known ? *known : matrix_.size_of_factors(step, terms_.progress),
                             true)
        .step;
  } catch (const error& e) {
    if (e.code() == error_code::cancelled) throw;
    return step;
  }
}

single_allowance planner::allowance_of(const solver_step& step) const {
  const solver_step full = in_full_precision(step);
  const std::optional<factor_size> size = matrix_.known_size_of_factors(full);
  if (!size || !fits_in_full(*size, terms_)) return {};
  const step_cost kept = costs_.of_factors(step, *size, true);
  const step_cost other = costs_.of_factors(full, *size, true);
  const double instead = other.analysis + other.set_up;
  return {static_cast<int>(std::clamp(instead / kept.iteration, 10.0, 100.0)),
          instead / (kept.solve - other.solve)};
}

planner::reuse_terms planner::reuse_of(const solver_step& step, double work) const {
  // Factors of other values are a preconditioner for GMRES, which takes several iterations.
  constexpr double fewest_for_factors = 12;
  if (!options_.reuse || !options_.estimate_error || terms_.is_emulated) return {};
  step_cost cost;
  if (is_iterative(step.method)) {
    cost = costs_.of_iteration(step, 0, work);
    cost.solve = costs_.hoped_iterations(step, terms_.digits) * cost.iteration;
  } else if (const auto size = free_ && is_sparse_direct(step.method)
                                   ? matrix_.known_size_of_factors(in_full_precision(step))
                                   : std::nullopt) {
    cost = costs_.of_factors(step, *size, true);
    if (cost.set_up < std::max(fewest_for_factors * cost.iteration, negligible_seconds)) return {};
  }
  return {cost.set_up > negligible_seconds ? cost.set_up / cost.iteration : 0,
          std::max(cost.set_up, cost.solve) > negligible_seconds};
}

/// `first_factorization()`, if its `total` is below `rival`. The ordering is made if the guess says
/// that it will be, or if it costs little beside the rival, since the guess may be far too high.
std::optional<planner::offer> planner::factors_below(
    double rival, const std::function<double(const step_cost&)>& total) {
  while (const std::optional<candidate> c = first_factorization()) {
    std::optional<priced_step> priced = cost_of_factors(*c, false);
    if (!priced) continue;
    const bool is_known = matrix_.survey().diffusive || options_.multigrid.gradient;
    const double share = matrix_.survey().is_mesh() && is_known ? 0.1 : 0.5;
    if (total(priced->cost) > rival &&
        priced->cost.analysis > std::max(share * rival, negligible_seconds))
      return std::nullopt;
    priced = cost_of_factors(*c, true);
    if (!priced) continue;
    const double cost = total(priced->cost);
    return cost <= rival ? std::optional(offer{priced->step, cost}) : std::nullopt;
  }
  return std::nullopt;
}

std::optional<planner::offer> planner::factors_below(double rival) {
  return factors_below(rival, [&](const step_cost& cost) { return cost.total(terms_.solves); });
}

planner::choice planner::take(const solver_step& step, std::string rationale) {
  std::erase_if(slow_, [&](const slow_step& s) { return s.step == step; });
  has_factored_ = has_factored_ || is_sparse_direct(step.method);
  return {step, std::move(rationale)};
}

}  // namespace clsolve::detail
