#include "command/methods.hpp"
#include "command/outputs.hpp"
#include "command/plot.hpp"
#include "command/solve_result.hpp"
#include "command/user_files.hpp"
#include "problems/residual.hpp"

namespace clsolve::command {
namespace {

namespace fs = std::filesystem;

/// The one that was named, or that the other options imply. The library suits one to multigrid.
std::string method_of(const solve_options& o) {
  if (!o.triangle.empty()) return "triangular";
  const std::string& name = o.library.preconditioner;
  const bool is_complete = !name.empty() && find_preconditioner(name).is_complete();
  if (is_complete && (o.method.empty() || is_krylov(o.method))) return "direct";
  if (!o.method.empty()) return o.method;
  if (name.empty() || name == "amg" || name == "schur") return "auto";
  return find_preconditioner(name).needs_hermitian() ? "cg" : "bicgstab";
}

/// What can be refused before a long read or solve.
void check_options(const solve_options& o) {
  if (!o.triangle.empty() && !o.method.empty())
    refuse("--triangle solves by substitution, so it cannot go with --method");
  if ((o.method == "mixed" || o.method == "qr") && !option_for_a_solver(o).empty())
    refuse("{} does not go with --method {}", option_for_a_solver(o), o.method);
  if (o.method == "mixed" && o.precision == "single")
    refuse("--method mixed refines to double precision, so it cannot go with --precision single");
  if (o.time_limit && (*o.time_limit <= 0 || !std::isfinite(*o.time_limit)))
    refuse("--time-limit must be a finite number of seconds, above 0");
  check_outputs(o);
}

/// A Krylov method that is named is run as a textbook has it, in one attempt.
void fill_in_krylov_defaults(solve_options& o) {
  solver_options& s = o.library.solver;
  const bool has_nodes = s.block_size || o.given.contains("near_null") ||
                         o.given.contains("coordinates") || o.given.contains("gradient");
  if (!s.preconditioner && has_nodes) o.library.set("preconditioner", "amg");
  if (!s.preconditioner && o.method != "minres")
    o.library.set("preconditioner", o.method == "cg" ? "ic" : "ilu");
  if (!s.preconditioner || find_preconditioner(o.library.preconditioner).takes_fill())
    s.fill = s.fill.value_or(0);
  s.ordering = s.ordering.value_or(ordering::natural);
  s.match = s.match.value_or(false);
  o.library.solve.max_iterations = o.library.solve.max_iterations.value_or(1000);
}

void fill_in_defaults(solve_options& o, const device& target) {
  o.method = method_of(o);
  if (o.method != "mixed" && o.method != "qr" && o.method != "auto")
    o.library.set("method", o.method);
  solver_options& s = o.library.solver;
  s.numbering = index_base::one;
  s.emulate_double = true;
  if (is_krylov(o.method)) {
    fill_in_krylov_defaults(o);
  } else if (o.method != "auto" && s.preconditioner == preconditioner_kind::none) {
    s.preconditioner.reset();
  }
  if (o.method == "mixed") o.precision = "double";
  if (!o.precision.empty()) return;
  o.precision = target.supports_double() ? "double" : "single";
  if (!target.supports_double())
    fmt::print(stderr,
               "clsolve: {} has no double precision, so this solve is in single; --precision "
               "double emulates it\n",
               target.name());
}

template <class To, class From>
columns<To> convert_all(const columns<From>& from) {
  columns<To> to(from.size());
  std::ranges::transform(from, to.begin(), convert<To, From>);
  return to;
}

/// The system rounded to single precision, unless that would change more than last digits.
template <class Single, class T>
linear_system<Single> in_single(const linear_system<T>& s, std::vector<std::string>& warnings) {
  using limits = std::numeric_limits<float>;
  const auto fits = [](long double size) {
    return size == 0 || (size >= limits::min() && size <= limits::max());
  };
  constexpr std::string_view outside =
      "is outside the range of single precision; scale the system, or use double";
  std::vector<double> row_sizes(s.b[0].size());
  const auto a = transform<Single>(s.a, [&](std::int64_t i, std::int64_t, const T& value) {
    double& size = row_sizes[static_cast<std::size_t>(i)];
    size = std::max(size, std::abs(value));
    return static_cast<Single>(value);
  });
  for (std::size_t i = 0; i < row_sizes.size(); ++i)
    if (!fits(row_sizes[i])) refuse("row {} {}", i + 1, outside);
  for (const std::vector<T>& b : s.b)
    if (!fits(problems::largest(b))) refuse("the right-hand side {}", outside);
  const auto is_lost = [&](const T& value) { return !fits(std::abs(value)); };
  if (std::ranges::any_of(s.b, [&](const auto& b) { return std::ranges::any_of(b, is_lost); }))
    warnings.emplace_back(
        "some values of the right-hand side are too small for single precision, so the part of x "
        "that depends on them is lost");
  for (const std::vector<T>& x : s.initial_guess)
    if (problems::largest(x) > limits::max()) refuse("the initial guess {}", outside);
  return {a,
          convert_all<Single>(s.b),
          convert_all<Single>(s.initial_guess),
          {},
          s.near_null,
          s.coordinates,
          s.null_space,
          s.gradient};
}

/// The solver has judged x by the rounded system. One more solve shows what that rounding did to x.
template <class T, class Single>
void add_error_of_rounding(const linear_system<T>& s, solver<Single>& rounded, const columns<T>& x,
                           double tolerance, method_notes& notes) {
  const auto is_kept = [](const T& value) {
    return static_cast<T>(static_cast<Single>(value)) == value;
  };
  const bool same_matrix = std::ranges::all_of(s.a.values(), is_kept);
  for (std::size_t j = 0; j < x.size(); ++j) {
    column_notes& column = notes.columns[j];
    if (!column.message.empty() || !column.forward_error ||
        (same_matrix && std::ranges::all_of(s.b[j], is_kept)))
      continue;
    auto residual = problems::difference(s.b[j], problems::product(s.a, x[j]));
    const long double scale = problems::largest(residual) / problems::largest(s.b[j]);
    column.error_bound.reset();
    if (!(scale > 0)) continue;
    for (auto& value : residual) value /= scale;
    std::vector<Single> change;
    (void)rounded.solve(convert<Single>(residual), change, {.relative_tolerance = 1e-4});
    const auto error =
        static_cast<double>(scale * problems::largest(change) / problems::largest(x[j]));
    column.forward_error = std::max(*column.forward_error, error);
    if (error <= 1000 * std::max(tolerance, 1e-5)) continue;
    column.outcome = solve_outcome::ill_conditioned;
    column.message = fmt::format(
        "rounding the system to single precision has changed x by {:.0e} of its size; use "
        "--precision double",
        error);
  }
}

template <class T>
void measure(const linear_system<T>& s, const host_matrix<T>& a, const columns<T>& x,
             solve_result& result) {
  result.columns.resize(s.b.size());
  for (std::size_t j = 0; j < x.size(); ++j) {
    if (std::ssize(x[j]) != a.cols()) continue;
    const problems::accuracy accuracy = result.notes.rank
                                            ? problems::fit_accuracy_of(a, x[j], s.b[j])
                                            : problems::accuracy_of(a, x[j], s.b[j]);
    result.columns[j].residual_norm =
        static_cast<double>(accuracy.relative_residual * problems::two_norm(s.b[j]));
    result.columns[j].relative_residual = accuracy.relative_residual;
    result.columns[j].backward_error = accuracy.backward_error;
  }
  // Below full rank, the shortest solution is not the one that b was made from.
  const bool unique = result.notes.rank.value_or(a.cols()) == a.cols() && result.notes.nullity == 0;
  if (unique && !x.empty() && !x[0].empty() && !s.known_solution.empty())
    result.relative_error =
        problems::ratio(problems::two_norm(problems::difference(x[0], s.known_solution)),
                        problems::two_norm(s.known_solution));
}

/// Each starts with the relative residual of its guess.
template <class T>
std::vector<std::vector<double>> start_curves(const linear_system<T>& s) {
  std::vector<std::vector<double>> curves;
  curves.reserve(s.b.size());
  for (std::size_t j = 0; j < s.b.size(); ++j)
    curves.push_back(
        {s.initial_guess.empty()
             ? problems::ratio(problems::largest(s.b[j]), problems::largest(s.b[j]))
             : problems::accuracy_of(s.a, s.initial_guess[j], s.b[j]).relative_residual});
  return curves;
}

void plot(std::vector<std::vector<double>> curves, const solve_result& result,
          const solve_options& options) {
  for (std::size_t j = 0; j < curves.size(); ++j) {
    std::ranges::copy(result.notes.columns[j].history, std::back_inserter(curves[j]));
    // A factorization gets there without iterating.
    if (curves[j].size() == 1 && result.columns[j].outcome != verdict::failed)
      curves[j].push_back(result.columns[j].relative_residual);
  }
  write_plot(options.plot,
             fmt::format("{}: {}", fs::path(options.matrix).filename().string(),
                         method_name(result.notes)),
             curves, options.tolerance());
}

template <class T>
exit_status solve_system(linear_system<T>& s, solve_options options, solve_result result,
                         solve_watch& progress) {
  using single = std::conditional_t<std::is_same_v<T, double>, float, std::complex<float>>;
  stopwatch watch;
  progress.show("");
  context_options wanted = options.library.context;
  wanted.timings = options.timings;
  wanted.compiling = [&progress](std::string_view program) { progress.show_compiling(program); };
  const context ctx = tuned_context(find_device(options.library.device), wanted, !options.no_cache);
  if (s.a.rows() != s.a.cols()) options.method = "qr";
  fill_in_defaults(options, ctx.device());

  result.device = ctx.device().name();
  result.shape = ctx.profile().shape == kernel_shape::cpu ? "cpu" : "gpu";
  result.emulated = options.precision == "double" && !ctx.device().supports_double();
  result.rows = s.a.rows();
  result.cols = s.a.cols();
  result.entries = std::ssize(s.a.values());
  result.notes.setup_seconds = watch.lap();
  const auto curves = options.plot.empty() ? std::vector<std::vector<double>>() : start_curves(s);
  solution<T> found;
  if (options.precision == "double") {
    found = run_method(ctx, s, options, progress, result.notes);
  } else {
    linear_system<single> rounded = in_single<single>(s, result.warnings);
    solution<single> in_floats = run_method(ctx, rounded, options, progress, result.notes);
    found.x = convert_all<T>(in_floats.x);
    if (in_floats.owner)
      add_error_of_rounding(s, *in_floats.owner, found.x, options.tolerance(), result.notes);
  }
  progress.finish();
  result.compile_seconds = ctx.compile_seconds();
  if (options.timings) result.timings = ctx.timings();
  measure(s, found.owner ? found.owner->matrix() : s.a, found.x, result);
  judge(result, options);

  const verdict outcome = result.worst.outcome;
  if (outcome != verdict::failed && !options.solution.empty())
    files::write(options.solution,
                 host_matrix<T>::dense(result.cols, std::ssize(found.x), joined(found.x)),
                 solution_format(options));
  print_result(result, options);
  if (!options.plot.empty()) plot(curves, result, options);
  if (outcome == verdict::failed) return exit_status::numerical_failure;
  return outcome == verdict::ill_conditioned ? exit_status::ill_conditioned : exit_status::success;
}

}  // namespace

exit_status run_solve(solve_options options) {
  check_options(options);
  solve_watch progress(options);
  progress.show("reading");
  stopwatch watch;
  solve_result result;
  any_system loaded = load_system(options, result.warnings);
  result.read_seconds = watch.lap();
  return std::visit([&](auto& s) { return solve_system(s, options, result, progress); }, loaded);
}

}  // namespace clsolve::command
