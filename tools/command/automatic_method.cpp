#include "command/methods.hpp"

namespace clsolve::command {
namespace {

/// In the order of `preconditioner_kind`.
constexpr std::array preconditioners{"none", "jacobi", "ilu0", "ic0"};

solver_options choices_of(const solve_options& o) {
  solver_options choices{
      .fill = o.fill, .memory_limit = o.memory_limit, .numbering = index_base::one};
  if (o.method == "direct") choices.method = solver_method::direct;
  const auto* named = std::ranges::find(preconditioners, o.preconditioner);
  if (named != preconditioners.end())
    choices.preconditioner = static_cast<preconditioner_kind>(named - preconditioners.begin());
  if (o.preconditioner.ends_with('0')) choices.fill = o.fill.value_or(0);
  return choices;
}

void name_method(const solver_attempt& last, method_notes& notes) {
  notes.method = std::array{"triangular", "cg", "bicgstab", "gmres", "direct", "cholesky", "lu"}.at(
      static_cast<std::size_t>(last.method()));
  const char* kind = preconditioners.at(static_cast<std::size_t>(last.preconditioner()));
  notes.preconditioner = is_krylov(notes.method) ? with_level(kind, last.fill()) : "none";
}

std::string failure_of(const solver_report& report) {
  if (report.ok()) return {};
  std::string text = report.message();
  if (report.outcome() == solve_outcome::iteration_limit) return text + "; raise --max-iterations";
  if (report.attempts().empty()) return text;
  const solver_attempt& last = report.attempts().back();
  if (report.outcome() == solve_outcome::singular)
    return fmt::format(
        "the matrix is singular to working precision, and no solution was found ({}: {})",
        last.description(), last.reason());
  return fmt::format("no method solved the system, which may be singular (last, {}: {})",
                     last.description(), last.reason());
}

}  // namespace

template <class T>
void run_automatic(attempt<T>& run) {
  std::optional<solver<T>> automatic;
  try {
    automatic.emplace(run.ctx, run.system.a, choices_of(run.options));
  } catch (const error& e) {
    if (e.code() != error_code::numerical_failure) throw;
    for (column_notes& column : run.notes.columns) column.failure = e.what();
    return;
  }
  run.notes.setup_seconds += run.watch.lap();

  const columns<T>& guess = run.system.initial_guess;
  for (std::size_t j = 0; j < run.system.b.size(); ++j) {
    column_notes& notes = run.notes.columns[j];
    std::vector<T>& x = run.x.emplace_back(guess.empty() ? std::vector<T>() : guess[j]);
    krylov_options options = run.iteration_options(notes);
    if (run.options.default_tolerance) options.relative_tolerance.reset();
    const solver_report report = automatic->solve(run.system.b[j], x, options);
    if (report.outcome() == solve_outcome::memory_limit)
      throw error(error_code::out_of_memory,
                  "no method fits in the memory allowed: " + report.attempts().front().reason());
    notes.iterations = report.iterations();
    notes.failure = failure_of(report);
    notes.at_precision_limit = report.outcome() == solve_outcome::precision_limit;
    notes.attempts = report.attempts();
    if (notes.attempts.empty()) continue;
    run.notes.reciprocal_condition = report.reciprocal_condition();
    name_method(notes.attempts.back(), run.notes);
  }
}

template void run_automatic(attempt<float>&);
template void run_automatic(attempt<double>&);
template void run_automatic(attempt<std::complex<float>>&);
template void run_automatic(attempt<std::complex<double>>&);

}  // namespace clsolve::command
