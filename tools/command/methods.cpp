#include "command/methods.hpp"

#include <clsolve/buffer.hpp>
#include <clsolve/condition.hpp>
#include <clsolve/mixed.hpp>

#include "command/least_squares.hpp"

namespace clsolve::command {
namespace {

/// A named Krylov method gets fewer iterations than all of `auto`'s attempts together.
constexpr std::int64_t named_method_iterations = 1000;

template <class T>
solver_options choices_of(const solve_options& o, const linear_system<T>& system) {
  solver_options choices{.fill = o.fill,
                         .memory_limit = o.memory_limit,
                         .numbering = index_base::one,
                         .block_size = o.block_size,
                         .multigrid = system.multigrid,
                         .null_space = system.null_space,
                         .emulate_double = true};
  if (!o.preconditioner_precision.empty())
    choices.single_precision = o.preconditioner_precision == "single";
  if (const auto method = method_named(o.method == "mixed" ? "lu" : o.method))
    choices.method = method->method();
  const auto preconditioner = preconditioner_named(o.preconditioner);
  if (preconditioner && (o.method == "auto" || is_krylov(o.method))) {
    choices.preconditioner = preconditioner->kind();
    if (preconditioner->takes_fill()) choices.fill = o.fill.value_or(0);
  }
  if (is_krylov(o.method)) {
    choices.ordering = ordering::natural;
    choices.match = false;
  }
  return choices;
}

void name_method(const solver_attempt& last, method_notes& notes) {
  notes.method = name_of(last.method());
  notes.preconditioner =
      is_krylov(notes.method) ? name_of(last.preconditioner(), last.fill()) : "none";
}

/// The library's advice names its options, and the command's should name its flags.
std::string with_flags(std::string text) {
  using words = std::pair<std::string_view, std::string_view>;
  for (const auto& [option, flag] :
       {words{"max_iterations", "--max-iterations"}, words{"memory_limit", "--memory-limit"},
        words{"method = direct", "--method direct"},
        words{"leaving the method to the solver", "--method auto"}})
    if (const std::size_t at = text.find(option); at != std::string::npos)
      text.replace(at, option.size(), flag);
  return text;
}

std::string failure_of(const solver_report& report, const solve_options& o) {
  if (report.ok()) return {};
  if (o.method == "cholesky" && report.outcome() == solve_outcome::preconditioner_failed)
    return fmt::format("the matrix is not positive definite: {}; try --method lu",
                       report.attempts().back().reason());
  if (report.outcome() == solve_outcome::cancelled)
    return fmt::format("{} ({})", past_time_limit(o), report.message());
  if (report.outcome() != solve_outcome::singular) return with_flags(report.message());
  if (const auto off = report.inconsistency(); off && report.nullity() > 0)
    return "the matrix is singular to working precision, and there is no solution. " +
           report.summary().explanation;
  const solver_attempt& last = report.attempts().back();
  if (!is_automatic(o.method) && report.reciprocal_condition() == 0.0)
    return "the matrix is singular: " + last.reason();
  return fmt::format(
      "the matrix is singular to working precision, and no solution was found ({}: {}){}",
      last.description(), last.reason(),
      report.inconsistency()
          ? fmt::format(". b is at least {:.1e} of its norm from any that has one",
                        report.inconsistency().value_or(0))
          : "");
}

template <class T>
class method_run {
 public:
  method_run(const context& ctx, const linear_system<T>& system, const solve_options& options,
             solve_watch& progress, method_notes& notes)
      : ctx_(ctx), system_(system), options_(options), progress_(progress), notes_(notes) {}

  columns<T> run() {
    notes_.method = options_.method;
    notes_.preconditioner = name_of(choices_.preconditioner.value_or(preconditioner_kind::none),
                                    choices_.fill.value_or(0));
    notes_.columns.resize(system_.b.size());
    require_memory_if_dense();
    columns<T> x = options_.method == "mixed" ? solve_in_mixed_precision() : system_.initial_guess;
    const bool solved_in_mixed = options_.method == "mixed" && !x.empty();
    std::optional<solver<T>> s = make_solver();
    notes_.setup_seconds += watch_.lap();
    if (!s) return {};

    x = solve_all(*s, x);
    if (!is_set_up_ && !is_automatic(options_.method) && !solved_in_mixed &&
        !progress_.is_past_limit())
      factor_anyway(*s);
    notes_.solve_seconds += watch_.lap();
    return x;
  }

 private:
  void require_memory_if_dense() const {
    const std::int64_t n = system_.a.rows();
    const double bytes = static_cast<double>(n) * static_cast<double>(n) * sizeof(T);
    const auto method = choices_.method ? method_named(name_of(*choices_.method)) : std::nullopt;
    if (method && method->is_dense() && !system_.a.is_dense() &&
        2 * bytes > static_cast<double>(ctx_.device().memory()))
      refuse("--method {0} would store all {1} by {1} entries, {2:.0f} GB; use --method auto",
             options_.method, n, bytes / 1e9);
  }

  /// The solver takes these as guesses. It judges them, and factors again only if they fail.
  columns<T> solve_in_mixed_precision() {
    if constexpr (std::is_same_v<decltype(std::abs(T())), double>) {
      const std::int64_t n = system_.a.rows();
      const std::int64_t count = std::ssize(system_.b);
      buffer<T> values(ctx_, system_.a.to_dense().values());
      buffer<T> b(ctx_, joined(system_.b));
      buffer<T> x(ctx_, b.size());
      const matrix_view<T> a = values.matrix(n, n, layout::column_major);
      notes_.setup_seconds += watch_.lap();
      const mixed_report report =
          mixed_solve(ctx_, a, b.matrix(n, count, layout::column_major),
                      x.matrix(n, count, layout::column_major), {.estimate_condition = true});
      for (column_notes& column : notes_.columns) column.iterations = report.refinements();
      if (std::isfinite(one_norm(ctx_, a)))
        notes_.reciprocal_condition = report.reciprocal_condition();
      notes_.fallback =
          std::array{"none", "out_of_range", "bad_pivot", "stalled", "ill_conditioned"}.at(
              static_cast<std::size_t>(report.fallback()));
      const std::vector<T> all = x.read();
      notes_.solve_seconds += watch_.lap();
      if (report.status().ok() && std::ranges::all_of(all, is_finite<T>)) return split(all, count);
    }
    return {};
  }

  /// Nothing if the pattern alone shows that there is no solution.
  std::optional<solver<T>> make_solver() {
    const host_matrix<T>& a = system_.a;
    const auto give_up = [&](const std::string& why) {
      for (column_notes& column : notes_.columns) column.failure = why;
      return std::nullopt;
    };
    for (std::int64_t i = 0; !options_.triangle.empty() && i < a.rows(); ++i)
      if (entry(a, i, i) == T())
        return give_up(fmt::format(
            "the triangle is singular: row {} has no diagonal entry, or a zero there", i + 1));
    try {
      return solver<T>(ctx_, is_krylov(options_.method) ? a.to_sparse() : a, choices_);
    } catch (const error& e) {
      if (e.code() != error_code::numerical_failure) throw;
      return give_up(e.what());
    }
  }

  /// There is a guess for each column, or none.
  columns<T> solve_all(solver<T>& s, const columns<T>& guesses) {
    const std::int64_t count = std::ssize(system_.b);
    const auto as_matrix = [&](const columns<T>& parts) {
      return host_matrix<T>::dense(s.size(), std::ssize(parts), joined(parts));
    };
    host_matrix<T> all = as_matrix(guesses);
    const std::vector<solver_report> reports =
        s.solve_columns(as_matrix(system_.b), all, iteration_options(!guesses.empty()));
    columns<T> x = split(all.values(), count);
    for (std::size_t j = 0; j < x.size(); ++j) note_column(reports[j], notes_.columns[j], x[j]);
    return x;
  }

  void note_column(const solver_report& report, column_notes& column, std::vector<T>& x) {
    if (report.outcome() == solve_outcome::memory_limit)
      throw error(error_code::out_of_memory,
                  "no method fits in the memory allowed: " +
                      (report.attempts().empty() ? with_flags(report.summary().explanation)
                                                 : report.attempts().front().reason()));
    column.iterations += report.iterations();
    column.failure = failure_of(report, options_);
    column.forward_error = report.forward_error();
    column.inconsistency = report.inconsistency();
    notes_.nullity = std::max(notes_.nullity, report.nullity());
    if (report.attempts().empty()) return;

    is_set_up_ = true;
    const solver_attempt& last = report.attempts().back();
    notes_.reciprocal_condition = report.reciprocal_condition();
    notes_.shift = last.shift();
    notes_.hierarchy = last.hierarchy();
    if (notes_.fallback == "none") notes_.fallback = "stalled";
    if (is_automatic(options_.method)) {
      column.attempts = report.attempts();
      return name_method(last, notes_);
    }
    notes_.setup_seconds += last.setup_seconds();
    notes_.solve_seconds -= last.setup_seconds();
    // Its factors failed, so there is no x to give figures of.
    if (report.iterations() == 0 && !report.ok() &&
        report.outcome() != solve_outcome::iteration_limit)
      x.clear();
  }

  /// A solver factors nothing if b is zero or the guess is right, but whoever names a method is
  /// still told what its factors show.
  void factor_anyway(solver<T>& s) {
    std::vector<T> unused;
    const solver_report report =
        s.solve(std::vector<T>(system_.b[0].size(), T(1)), unused, {.max_iterations = 0});
    if (report.attempts().empty()) return;
    notes_.reciprocal_condition = report.reciprocal_condition();
    notes_.shift = report.attempts().back().shift();
    if (report.outcome() == solve_outcome::preconditioner_failed ||
        report.reciprocal_condition() == 0.0)
      for (column_notes& column : notes_.columns) column.failure = failure_of(report, options_);
  }

  /// They record each right-hand side's history.
  krylov_options iteration_options(bool guessed) const {
    const auto show = [this](const solve_progress& now) {
      std::vector<double>& history = notes_.columns[static_cast<std::size_t>(now.column())].history;
      if (now.iteration() > std::ssize(history)) history.push_back(now.relative_residual());
      progress_.show(now, std::ssize(notes_.columns));
      return !progress_.is_past_limit();
    };
    krylov_options o{.relative_tolerance = options_.tolerance,
                     .max_iterations = options_.max_iterations,
                     .use_initial_guess = guessed,
                     .progress = show,
                     .restart = options_.restart.value_or(krylov_options().restart)};
    if (options_.default_tolerance && is_automatic(options_.method)) o.relative_tolerance.reset();
    if (is_krylov(options_.method))
      o.max_iterations = options_.max_iterations.value_or(named_method_iterations);
    // The limit is not for the refinement of a named factorization.
    if (!is_krylov(options_.method) && !is_automatic(options_.method)) o.max_iterations.reset();
    return o;
  }

  const context& ctx_;
  const linear_system<T>& system_;
  const solve_options& options_;
  solve_watch& progress_;
  method_notes& notes_;
  solver_options choices_ = choices_of(options_, system_);
  stopwatch watch_;
  bool is_set_up_ = false;
};

}  // namespace

template <class T>
columns<T> run_method(const context& ctx, const linear_system<T>& system,
                      const solve_options& options, solve_watch& progress, method_notes& notes) {
  progress.show("preparing (the first run on a device also builds kernels)");
  if (options.method == "qr") return fit_by_qr(ctx, system, options, notes);
  return method_run<T>(ctx, system, options, progress, notes).run();
}

#define CLSOLVE_INSTANTIATE(T)                                                                  \
  template columns<T> run_method(const context&, const linear_system<T>&, const solve_options&, \
                                 solve_watch&, method_notes&);
CLSOLVE_INSTANTIATE(float)
CLSOLVE_INSTANTIATE(double)
CLSOLVE_INSTANTIATE(std::complex<float>)
CLSOLVE_INSTANTIATE(std::complex<double>)
#undef CLSOLVE_INSTANTIATE

}  // namespace clsolve::command
