#include "command/methods.hpp"

#include <clsolve/buffer.hpp>
#include <clsolve/mixed.hpp>

#include "command/least_squares.hpp"

namespace clsolve::command {
namespace {

bool is_usable(solve_outcome outcome) {
  return solve_report({outcome}).ok() || outcome == solve_outcome::ill_conditioned;
}

template <class T>
columns<T> solve_in_mixed_precision(const context& ctx, const linear_system<T>& system,
                                    method_notes& notes) {
  const std::int64_t n = system.a.rows();
  const std::int64_t count = std::ssize(system.b);
  stopwatch watch(ctx);
  buffer<T> a(ctx, system.a.to_dense().values());
  buffer<T> b(ctx, joined(system.b));
  buffer<T> x(ctx, b.size());
  notes.setup_seconds += watch.lap();
  constexpr layout order = layout::column_major;
  const mixed_report report = mixed_solve(ctx, a.matrix(n, n, order), b.matrix(n, count, order),
                                          x.matrix(n, count, order), {.estimate_condition = true});
  for (column_notes& column : notes.columns) {
    column.iterations = report.refinements();
    column.outcome = report.outcome();
    column.message = report.ok() ? "" : report.message(index_base::one);
    column.forward_error = report.forward_error();
  }
  notes.reciprocal_condition = report.reciprocal_condition();
  notes.fallback = std::array{"none", "out_of_range", "bad_pivot", "stalled", "ill_conditioned"}.at(
      static_cast<std::size_t>(report.fallback()));
  notes.solve_seconds += watch.lap();
  return is_usable(report.outcome()) ? split(x.read(), count) : columns<T>();
}

void name_method(solver_method method, preconditioner_kind kind, int fill, method_notes& notes) {
  const std::vector<method_description> methods = list_methods();
  const std::vector<preconditioner_description> all = list_preconditioners();
  const auto named = std::ranges::find(all, kind, &preconditioner_description::kind);
  notes.method = std::ranges::find(methods, method, &method_description::method)->name();
  notes.preconditioner = is_krylov(notes.method)
                             ? named->name() + (named->takes_fill() ? std::to_string(fill) : "")
                             : "none";
}

template <class T>
class solver_run {
 public:
  solver_run(const solve_options& options, solve_watch& progress, method_notes& notes)
      : options_(options), progress_(progress), notes_(notes) {}

  solution<T> run(const context& ctx, linear_system<T>& system) {
    stopwatch watch(ctx);
    std::optional<solver<T>> s = make_solver(ctx, system);
    notes_.setup_seconds += watch.lap();
    if (!s) return {};

    const auto as_matrix = [&](const columns<T>& parts) {
      return host_matrix<T>::dense(s->size(), std::ssize(parts), joined(parts));
    };
    host_matrix<T> all = as_matrix(system.initial_guess);
    const std::vector<solver_report> reports =
        s->solve_columns(as_matrix(system.b), all, iteration_options(all.cols() > 0));
    columns<T> x = split(all.values(), std::ssize(system.b));
    for (std::size_t j = 0; j < x.size(); ++j) note_column(reports[j], notes_.columns[j], x[j]);
    notes_.solve_seconds += watch.lap();
    return {std::move(x), std::move(s)};
  }

 private:
  /// Nothing if the pattern alone shows that there is no solution.
  std::optional<solver<T>> make_solver(const context& ctx, linear_system<T>& system) {
    solver_options choices = options_.library.for_solver();
    choices.multigrid.near_null = std::move(system.near_null);
    choices.multigrid.coordinates = std::move(system.coordinates);
    choices.multigrid.gradient = std::move(system.gradient);
    choices.null_space = std::move(system.null_space);
    if (choices.method)
      name_method(*choices.method, choices.preconditioner.value_or(preconditioner_kind::none),
                  choices.fill.value_or(0), notes_);
    if (is_krylov(options_.method) && system.a.is_dense()) system.a = system.a.to_sparse();
    try {
      return solver<T>(ctx, std::move(system.a), choices);
    } catch (const error& e) {
      if (e.code() != error_code::numerical_failure) throw;
      for (column_notes& column : notes_.columns) {
        column.outcome = solve_outcome::singular;
        column.message = e.what();
      }
      return std::nullopt;
    }
  }

  void note_column(const solver_report& report, column_notes& column, std::vector<T>& x) {
    if (report.outcome() == solve_outcome::memory_limit)
      throw error(error_code::out_of_memory, report.message());
    column.iterations = report.iterations();
    column.outcome = report.outcome();
    column.message = report.ok() ? "" : report.message();
    if (report.outcome() == solve_outcome::cancelled)
      column.message = fmt::format("{} ({})", past_time_limit(options_), column.message);
    column.forward_error = report.forward_error();
    column.error_bound = report.error_bound();
    column.inconsistency = report.inconsistency();
    notes_.nullity = std::max(notes_.nullity, report.nullity());
    if (report.attempts().empty()) return;

    const solver_attempt& last = report.attempts().back();
    notes_.reciprocal_condition = report.reciprocal_condition();
    notes_.shift = last.shift();
    notes_.hierarchy = last.hierarchy();
    notes_.unused_options = report.unused_options();
    name_method(last.method(), last.preconditioner(), last.fill(), notes_);
    if (options_.method == "auto" || options_.method == "direct") {
      column.attempts = report.attempts();
      return;
    }
    notes_.setup_seconds += last.setup_seconds();
    notes_.solve_seconds -= last.setup_seconds();
    // Its factors failed, so there is no x to give figures of.
    if (report.iterations() == 0 && !is_usable(report.outcome()) &&
        report.outcome() != solve_outcome::iteration_limit)
      x.clear();
  }

  /// They record each right-hand side's history.
  krylov_options iteration_options(bool guessed) const {
    krylov_options o = options_.library.solve;
    o.use_initial_guess = guessed;
    o.progress = [this](const solve_progress& now) {
      std::vector<double>& history = notes_.columns[static_cast<std::size_t>(now.column())].history;
      if (now.iteration() > std::ssize(history)) history.push_back(now.relative_residual());
      progress_.show(now, std::ssize(notes_.columns));
      return !progress_.is_past_limit();
    };
    return o;
  }

  const solve_options& options_;
  solve_watch& progress_;
  method_notes& notes_;
};

}  // namespace

template <class T>
solution<T> run_method(const context& ctx, linear_system<T>& system, const solve_options& options,
                       solve_watch& progress, method_notes& notes) {
  progress.show("preparing (the first run on a device also builds kernels)");
  notes.method = options.method;
  notes.preconditioner = "none";
  notes.columns.resize(system.b.size());
  if (options.method == "qr") return {fit_by_qr(ctx, system, options, notes)};
  const auto n = static_cast<double>(system.a.rows());
  const bool stores_all =
      options.method == "mixed" || options.method == "lu" || options.method == "cholesky";
  if (stores_all && !system.a.is_dense() &&
      2 * n * n * sizeof(T) > static_cast<double>(ctx.device().memory()))
    refuse("--method {0} would store all {1} by {1} entries, {2:.0f} GB; use --method auto",
           options.method, system.a.rows(), n * n * sizeof(T) / 1e9);
  if constexpr (std::is_same_v<decltype(std::abs(T())), double>)
    if (options.method == "mixed") return {solve_in_mixed_precision(ctx, system, notes)};
  return solver_run<T>(options, progress, notes).run(ctx, system);
}

#define CLSOLVE_INSTANTIATE(T)                                                             \
  template solution<T> run_method(const context&, linear_system<T>&, const solve_options&, \
                                  solve_watch&, method_notes&);
CLSOLVE_INSTANTIATE(float)
CLSOLVE_INSTANTIATE(double)
CLSOLVE_INSTANTIATE(std::complex<float>)
CLSOLVE_INSTANTIATE(std::complex<double>)
#undef CLSOLVE_INSTANTIATE

}  // namespace clsolve::command
