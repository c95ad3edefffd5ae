#include "solver/explain.hpp"

#include "accuracy/certify.hpp"
#include "blas/gemm.hpp"
#include "blas/reductions.hpp"
#include "runtime/transfer.hpp"
#include "solver/candidates.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace clsolve::detail {
namespace {

/// The first skipped step of each method says enough, since the rest are as costly.
std::vector<const skipped_step*> one_for_each_method(const failed_solve& failure) {
  std::vector<const skipped_step*> kept;
  for (const skipped_step& s : failure.skipped)
    if (std::ranges::none_of(
            kept, [&](const skipped_step* k) { return k->step.method == s.step.method; }))
      kept.push_back(&s);
  return kept;
}

std::vector<std::string_view> remedies(const failed_solve& failure) {
  std::vector<std::string_view> list;
  const auto skipped = [&](auto test) { return std::ranges::any_of(failure.skipped, test); };
  if (failure.outcome == solve_outcome::iteration_limit && !failure.stalled)
    list.emplace_back("a higher max_iterations");
  if (skipped([](const skipped_step& s) { return s.for_memory; }))
    list.emplace_back("more memory or a higher memory_limit");
  if (failure.factored || failure.outcome == solve_outcome::memory_limit) return list;

  if (!leaves_all_choices(failure.options)) {
    list.emplace_back("method = auto");
  } else if (!skipped([](const skipped_step& s) {
               return s.step.method == solver_method::direct && s.for_memory;
             })) {
    list.emplace_back("method = direct, which factors the matrix however long that takes");
  }
  return list;
}

}  // namespace

std::string explain(const failed_solve& failure) {
  if (failure.outcome == solve_outcome::cancelled) return {};
  std::vector<std::string> sentences;
  if (!failure.doubt.empty()) sentences.push_back(failure.doubt);
  if (const out_of_reach& off = failure.unreachable; off.overall > failure.tolerance) {
    sentences.push_back(
        fmt::format("b is {:.1e} of its norm from any that has a solution", off.overall));
  } else if (off.in_worst_part > failure.tolerance) {
    sentences.push_back(
        fmt::format("On one connected part, b is {:.1e} of its norm from any that has a solution",
                    off.in_worst_part));
  }
  const auto was_run = [&](const solver_attempt& a) {
    return std::ranges::none_of(failure.skipped,
                                [&](const skipped_step& s) { return s.step == a.summary().step; });
  };
  const auto last =
      std::ranges::find_if(failure.attempts.rbegin(), failure.attempts.rend(), was_run);
  if (last != failure.attempts.rend())
    sentences.push_back(
        last->reason() == describe(failure.outcome)
            ? fmt::format("The last method was {}", last->description())
            : fmt::format("The last method was {}: {}", last->description(), last->reason()));
  if (failure.outcome == solve_outcome::singular)
    return fmt::format("{}", fmt::join(sentences, ". "));

  for (const skipped_step* s : one_for_each_method(failure))
    sentences.push_back(
        fmt::format("It skipped {}: {}", solver_attempt({s->step, ""}).description(), s->reason));
  if (failure.factored)
    sentences.emplace_back("Since complete factors did not solve it, the matrix may be singular");
  if (const auto list = remedies(failure); !list.empty())
    sentences.push_back(fmt::format("Try {}", fmt::join(list, ", or ")));
  return fmt::format("{}", fmt::join(sentences, ". "));
}

double unreachable_part(executor& exec, front_factors& factors, const matrix_ref& b,
                        bool transposed) {
  if (factors.has_grown()) return 0;
  const scratch vectors(exec, b.type, b.rows,
                        std::min<extent>(factors.null_pivots().count(), widest_block));
  if (vectors.ref().empty()) return 0;
  factors.null_vectors(vectors.ref(), !transposed);
  const scratch along(exec, b.type, vectors.ref().cols);
  set_zero(exec, along.ref());
  gemm(exec, vectors.ref().transposed(), b, along.ref());
  const list<double> products = download_moduli(exec, along.ref());
  const list<column_size> sizes = measure_columns(exec, vectors.ref());
  double most = 0;
  for (extent k = 0; k < products.count(); ++k) most = std::fmax(most, products[k] / sizes[k].norm);
  return most / nrm2(exec, b);
}

}  // namespace clsolve::detail
