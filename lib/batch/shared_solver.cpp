#include "batch/shared_solver.hpp"

#include "accuracy/verdict.hpp"
#include "codegen/accuracy_families.hpp"
#include "core/entries.hpp"
#include "runtime/transfer.hpp"

namespace clsolve::detail {
namespace {

/// The groups that a GPU's compute unit holds at once.
constexpr extent resident_groups = 16;
/// For the budget of a launch. An iteration's are not known beforehand.
constexpr extent usual_solves_by_factors = 3;
constexpr extent usual_solves_by_iteration = 300;

extent usual_solves(member_method method) {
  return method == member_method::factors ? usual_solves_by_factors : usual_solves_by_iteration;
}

/// As `room_at` lays them out.
extent scalars_of_a_member(const batch_plan& p, member_method method) {
  constexpr std::array vectors{5, 9, 11};
  return (p.collects ? p.given : 0) + p.entries + 1 + 2 * p.stored +
         vectors.at(static_cast<std::size_t>(method)) * p.size;
}

}  // namespace

shared_solver::shared_solver(executor& exec, batch_plan plan, const shared_settings& settings,
                             element_type type, extent bytes)
    : lists_(device_copy(exec, std::exchange(plan.lists, {}))),
      units_(device_copy(exec, type, std::exchange(plan.units, {}))),
      plan_(std::move(plan)),
      settings_(settings),
      type_(type),
      bytes_(bytes) {}

std::optional<shared_solver> shared_solver::planned(executor& exec, const whole_matrix& a,
                                                    std::optional<shared_pivots> pivots,
                                                    const shared_settings& settings, extent bytes) {
  if (!pivots) return std::nullopt;
  const element_type type = type_of(a.matrix);
  bytes = std::min(bytes, largest_buffer(exec));
  std::optional<batch_plan> plan = plan_batch(a, std::move(*pivots), !exec.target(type).cpu(),
                                              bytes / size_of(element_type::int32));
  if (!plan || scalars_of_a_member(*plan, settings.method) * size_of(type) > bytes)
    return std::nullopt;
  return shared_solver(exec, std::move(*plan), settings, type, bytes);
}

double shared_solver::work_of_a_member(extent columns) const {
  const extent each_solve = plan_.entries + 2 * plan_.stored + 4 * plan_.size;
  return work_of(element_work, 2, plan_.pairs) +
         work_of(element_work, usual_solves(settings_.method), each_solve, columns);
}

extent shared_solver::barriers_of_a_member(extent columns) const {
  // Besides the levels', these are nearly all in sums. The probe is refined like a column.
  constexpr extent of_a_member = 10;
  constexpr extent of_a_refinement = 32;
  constexpr extent of_a_round = 39;
  const extent usual_rounds_by_factors = is_double(type_) ? 1 : 2;
  const extent rounds = settings_.method == member_method::factors ? usual_rounds_by_factors
                                                                   : usual_solves_by_iteration / 2;
  return 2 * plan_.levels + of_a_member +
         (1 + columns) * (of_a_refinement + rounds * (2 * plan_.levels + of_a_round));
}

void shared_solver::solve(executor& exec, const member_columns& all,
                          list<member_result>& results) const {
  const kernel_target target = exec.target(type_);
  const extent each = scalars_of_a_member(plan_, settings_.method);
  const extent fitting = bytes_ / (each * size_of(type_));
  const extent units = target.profile.compute_units;
  const bool is_wide = all.count() > units && fitting >= target.lanes();
  const extent lanes = lanes_of_members(target, is_wide);
  const extent bundles = ceil_div(all.count(), lanes);
  const extent groups =
      std::min({bundles, units * (target.cpu() ? 1 : resident_groups), fitting / lanes});
  const scratch rooms(exec, type_, groups * lanes * each);
  const scratch figures(exec, real_type(type_), bundles * lanes * member_figure::count);

  // A launch's groups take turns at its members, so it is the members that keep to the budget.
  const double work = work_of_a_member(all.columns());
  const extent turns = std::max<extent>(
      static_cast<extent>(static_cast<double>(target.launch_work()) / work) / (groups * lanes), 1);
  for (extent first = 0; first < bundles; first += turns * groups) {
    const member_columns part =
        all.range(first * lanes, std::min(turns * groups * lanes, all.count() - first * lanes));
    launch(exec, {families::sparse_batch, type_, {{"method", settings_.method}, {"wide", is_wide}}},
           "solve_members",
           {.x = std::min(groups, bundles - first),
            .work = target.cpu() ? 0 : work * static_cast<double>(part.count()),
            .barriers = ceil_div(part.count(), groups) * barriers_of_a_member(all.columns()),
            .group = group_for_members(target, settings_.method)},
           {lists_,
            units_,
            plan_.size,
            plan_.given,
            plan_.entries,
            plan_.levels,
            plan_.stored,
            plan_.collects,
            settings_.is_hermitian,
            static_cast<int>(settings_.mirror),
            rooms.memory(),
            each,
            part.values,
            part.b,
            all.shares_b() ? 0 : all.columns(),
            part.x,
            all.columns(),
            part.count(),
            argument(type_, settings_.tolerance),
            settings_.max_iterations,
            exec.workspace().ticket_counter(exec),
            figures.memory(),
            first});
  }

  const list<double> found = download_moduli(exec, figures.ref());
  for (extent first = 0; first < all.count(); first += lanes) {
    for (extent lane = 0; lane < std::min(lanes, all.count() - first); ++lane) {
      std::array<double, member_figure::count> own{};
      for (extent k = 0; k < member_figure::count; ++k)
        own.at(to_size(k)) = found[first * member_figure::count + k * lanes + lane];
      results.push_back(judged(own));
    }
  }
}

member_result shared_solver::judged(const std::array<double, member_figure::count>& figures) const {
  using enum solve_outcome;
  const member_effort effort{static_cast<std::int32_t>(figures[member_figure::iterations])};
  if (figures[member_figure::not_finite] != 0) return {{not_finite, std::nullopt}, effort};
  if (settings_.must_be_definite && figures[member_figure::not_positive] != 0)
    return {{preconditioner_failed, std::nullopt}, effort};

  const bool factors = settings_.method == member_method::factors;
  const double error = figures[member_figure::forward_error];
  const bool is_singular = factors && std::isinf(error);
  evidence e{
      .epsilon = epsilon_of(type_),
      .tolerance = factors ? 0 : settings_.tolerance,
      .error_limit = error_per_tolerance * settings_.tolerance,
      .relative_residual = figures[member_figure::residual],
      .backward_error = figures[member_figure::backward_error],
      // The x of a singular member is not refined, so its small rows are not judged.
      .row_backward_error =
          figures[std::isinf(error) ? member_figure::backward_error : member_figure::row_error],
      .error = error};
  if (is_singular) e.stopped = singular;
  if (!factors && effort.iterations >= settings_.max_iterations) e.stopped = iteration_limit;
  // An iteration that fails cannot tell whether the member is singular.
  solve_outcome outcome = verdict(e);
  if (!factors && outcome == singular) outcome = stagnation;
  const bool is_solved = solve_report({outcome}).ok();
  // Factors resolve a part that is too faint for the iteration. Its estimate gets a margin, since
  // the probe may not have had that part's units.
  if (is_solved &&
      !(figures[member_figure::error_of_parts] <= error_per_tolerance / 10 * settings_.tolerance))
    return {{e.stopped.value_or(ill_conditioned), figures[member_figure::error_of_parts]},
            {effort.iterations, !e.stopped}};
  if (is_solved)
    return {{factors ? converged : outcome, error},
            effort,
            e.relative_residual,
            e.backward_error,
            figures[member_figure::error_of_factors] == 0};

  // Only factors that solve with a small backward error can show that a member is singular.
  const bool are_stable =
      figures[member_figure::error_of_factors] <= 4 * within_rounding * e.epsilon;
  const bool is_settled = is_singular && are_stable && outcome != not_finite;
  return {{outcome, has_solution(outcome) ? std::optional(error) : std::nullopt},
          {effort.iterations, factors && !is_settled}};
}

}  // namespace clsolve::detail
