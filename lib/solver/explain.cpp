#include "solver/explain.hpp"

#include "krylov/restarts.hpp"
#include "solver/ladder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace clsolve::detail {
namespace {

/// The first skipped step of each method says enough, since the rest are as costly.
std::vector<const skipped_step*> one_for_each_method(const failed_climb& climb) {
  std::vector<const skipped_step*> kept;
  for (const skipped_step& s : climb.skipped)
    if (std::ranges::none_of(
            kept, [&](const skipped_step* k) { return k->step.method == s.step.method; }))
      kept.push_back(&s);
  return kept;
}

std::vector<std::string_view> remedies(const failed_climb& climb) {
  std::vector<std::string_view> list;
  const auto skipped = [&](auto test) { return std::ranges::any_of(climb.skipped, test); };
  if (climb.outcome == solve_outcome::iteration_limit && !climb.stalled)
    list.emplace_back("a higher max_iterations");
  if (skipped([](const skipped_step& s) { return s.for_memory; }))
    list.emplace_back("more memory or a higher memory_limit");
  if (climb.factored || climb.outcome == solve_outcome::memory_limit) return list;

  if (!leaves_all_choices(climb.options)) {
    list.emplace_back("leaving the method to the solver");
  } else if (!skipped([](const skipped_step& s) {
               return s.step.method == solver_method::direct && s.for_memory;
             })) {
    list.emplace_back("method = direct, which factors the matrix however long that takes");
  }
  return list;
}

}  // namespace

std::string explain(const failed_climb& climb) {
  if ((climb.attempts.empty() && climb.skipped.empty()) ||
      climb.outcome == solve_outcome::cancelled)
    return {};
  std::vector<std::string> sentences;
  const auto was_run = [&](const solver_attempt& a) {
    return std::ranges::none_of(climb.skipped,
                                [&](const skipped_step& s) { return s.step == a.summary().step; });
  };
  const auto last = std::ranges::find_if(climb.attempts.rbegin(), climb.attempts.rend(), was_run);
  if (last != climb.attempts.rend())
    sentences.push_back(
        last->reason() == describe(climb.outcome)
            ? fmt::format("The last method was {}", last->description())
            : fmt::format("The last method was {}: {}", last->description(), last->reason()));
  if (climb.unreachable)
    sentences.push_back(fmt::format("b is at least {:.1e} of its norm from any that has a solution",
                                    *climb.unreachable));
  if (climb.outcome == solve_outcome::singular)
    return fmt::format("{}", fmt::join(sentences, ". "));

  for (const skipped_step* s : one_for_each_method(climb))
    sentences.push_back(
        fmt::format("It skipped {}: {}", solver_attempt({s->step, ""}).description(), s->reason));
  if (climb.factored)
    sentences.emplace_back("Since complete factors did not solve it, the matrix may be singular");
  if (const auto list = remedies(climb); !list.empty())
    sentences.push_back(fmt::format("Try {}", fmt::join(list, ", or ")));
  return fmt::format("{}", fmt::join(sentences, ". "));
}

}  // namespace clsolve::detail
