#include <clsolve/properties.hpp>

#include "command/methods.hpp"
#include "command/outputs.hpp"
#include "command/plot.hpp"
#include "command/solve_result.hpp"
#include "command/user_files.hpp"
#include "problems/residual.hpp"

namespace clsolve::command {
namespace {

namespace fs = std::filesystem;

/// The first option that only an iterative method takes, or nothing.
std::string_view iterative_option(const solve_options& o) {
  if (!o.preconditioner.empty() && o.preconditioner != "none") return "--preconditioner";
  if (o.fill) return "--fill";
  if (!o.preconditioner_precision.empty()) return "--preconditioner-precision";
  if (!o.initial_guess.empty()) return "--initial-guess";
  if (!o.guess_variable.empty()) return "--guess-variable";
  return o.plot.empty() ? "" : "--plot";
}

/// The one that was named, or that the other options imply.
std::string method_of(const solve_options& o) {
  if (!o.triangle.empty()) return "triangular";
  if (!o.method.empty()) return o.method;
  const auto preconditioner = preconditioner_named(o.preconditioner);
  if (!preconditioner) return "auto";
  return preconditioner->needs_hermitian() ? "cg" : "bicgstab";
}

bool has_levels(const solve_options& o) {
  return o.preconditioner == "amg" || o.preconditioner == "schur";
}

/// The first option that describes the nodes, or nothing.
std::string_view nodal_option(const solve_options& o) {
  if (!o.near_null.empty()) return "--near-null";
  if (!o.coordinates.empty()) return "--coordinates";
  return o.block_size ? "--block-size" : "";
}

/// Such options are hints to `auto`. A Krylov method with no preconditioner named gets multigrid.
void imply_multigrid(solve_options& o) {
  const std::string_view given = nodal_option(o);
  if (given.empty() || (method_of(o) == "auto" && o.preconditioner.empty() && !o.fill)) return;
  if (method_of(o) != "auto" && !is_krylov(method_of(o)))
    refuse("{} goes only with --method auto, cg, minres, bicgstab or gmres", given);
  if (o.preconditioner.empty()) o.preconditioner = "amg";
  if (!has_levels(o) && (given != "--block-size" || !o.preconditioner.starts_with("block-")))
    refuse("{} does not go with --preconditioner {}", given, o.preconditioner);
}

/// Multigrid suits several methods, and MINRES several preconditioners, so the matrix decides.
template <class T>
void suit_to_matrix(solve_options& o, const host_matrix<T>& a) {
  if (!has_levels(o) && (o.method != "minres" || !o.preconditioner.empty())) return;
  bool positive = true;
  for (std::int64_t i = 0; i < a.rows(); ++i) positive = positive && std::real(entry(a, i, i)) > 0;
  const bool hermitian = !matrix_properties(a).first_unmirrored();
  if (hermitian && !positive) o.preconditioner = "schur";
  if (o.method.empty() && hermitian) o.method = o.preconditioner == "amg" ? "cg" : "minres";
}

/// Refuses options that the method has no use for.
void check_combination(const solve_options& o) {
  if (!o.triangle.empty() && !o.method.empty())
    refuse("--triangle solves by substitution, so it cannot go with --method");
  const std::string method = method_of(o);
  if (method != "auto" && !is_krylov(method) && !iterative_option(o).empty())
    refuse("{} goes only with --method auto, cg, minres, bicgstab or gmres", iterative_option(o));
  if (o.restart && !is_automatic(method) && method != "gmres")
    refuse("--restart goes only with --method gmres, auto or direct");
  if (const auto named = preconditioner_named(o.preconditioner);
      o.fill && named && !named->takes_fill())
    refuse("--fill goes only with the preconditioners ilu0 and ic0");
  if (o.memory_limit && !is_automatic(method) && method != "qr")
    refuse("--memory-limit goes only with --method auto or direct, or with qr");
  if (!o.null_space.empty() && !is_automatic(method) && !is_krylov(method))
    refuse("--null-space goes only with --method auto, direct, cg, minres, bicgstab or gmres");
  if (o.method == "mixed" && o.precision == "single")
    refuse("--method mixed refines to double precision, so it cannot go with --precision single");
}

/// What can be refused before a long read or solve.
void check_options(const solve_options& o) {
  check_combination(o);
  if (o.tolerance && (*o.tolerance < 0 || !std::isfinite(*o.tolerance)))
    refuse("--tolerance must be a finite number that is not negative");
  if (o.max_iterations.value_or(0) < 0) refuse("--max-iterations cannot be negative");
  if (o.time_limit && (*o.time_limit <= 0 || !std::isfinite(*o.time_limit)))
    refuse("--time-limit must be a finite number of seconds, above 0");
  check_outputs(o);
}

void fill_in_defaults(solve_options& o, const device& target) {
  o.method = method_of(o);
  if (const auto method = method_named(o.method);
      method && method->is_iterative() && o.preconditioner.empty())
    o.preconditioner = method->needs_hermitian() ? "ic0" : "ilu0";
  if (o.method == "direct") o.preconditioner.clear();
  if (o.method == "mixed") o.precision = "double";
  if (o.precision.empty()) {
    o.precision = target.supports_double() ? "double" : "single";
    if (!target.supports_double())
      fmt::print(stderr,
                 "clsolve: {} has no double precision, so this solve is in single; --precision "
                 "double emulates it\n",
                 target.name());
  }
  o.default_tolerance = !o.tolerance;
  if (!o.tolerance) o.tolerance = o.precision == "double" ? 1e-8 : 1e-5;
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
        "that they drive is lost");
  for (const std::vector<T>& x : s.initial_guess)
    if (problems::largest(x) > limits::max()) refuse("the initial guess {}", outside);
  return {
      a,           convert_all<Single>(s.b), convert_all<Single>(s.initial_guess), {}, s.multigrid,
      s.null_space};
}

template <class T>
void measure(const linear_system<T>& s, const columns<T>& x, solve_result& result) {
  result.columns.resize(s.b.size());
  for (std::size_t j = 0; j < x.size(); ++j) {
    if (std::ssize(x[j]) != s.a.cols()) continue;
    const problems::accuracy accuracy = result.notes.rank
                                            ? problems::fit_accuracy_of(s.a, x[j], s.b[j])
                                            : problems::accuracy_of(s.a, x[j], s.b[j]);
    result.columns[j].residual_norm =
        static_cast<double>(accuracy.relative_residual * problems::two_norm(s.b[j]));
    result.columns[j].relative_residual = accuracy.relative_residual;
    result.columns[j].backward_error = accuracy.backward_error;
  }
  // Below full rank, the shortest solution is not the one that b was made from.
  const bool unique =
      result.notes.rank.value_or(s.a.cols()) == s.a.cols() && result.notes.nullity == 0;
  if (unique && !x.empty() && !x[0].empty() && !s.known_solution.empty())
    result.relative_error =
        problems::ratio(problems::two_norm(problems::difference(x[0], s.known_solution)),
                        problems::two_norm(s.known_solution));
}

template <class T>
void plot(const linear_system<T>& s, const solve_result& result, const solve_options& options) {
  std::vector<std::vector<double>> curves;
  for (std::size_t j = 0; j < s.b.size(); ++j) {
    std::vector<double>& curve = curves.emplace_back(result.notes.columns[j].history);
    // A factorization gets there without iterating.
    if (curve.empty() && result.columns[j].outcome != verdict::failed)
      curve.push_back(result.columns[j].relative_residual);
    curve.insert(curve.begin(),
                 s.initial_guess.empty()
                     ? problems::ratio(problems::largest(s.b[j]), problems::largest(s.b[j]))
                     : problems::accuracy_of(s.a, s.initial_guess[j], s.b[j]).relative_residual);
  }
  write_plot(options.plot,
             fmt::format("{}: {}", fs::path(options.matrix).filename().string(),
                         method_name(result.notes)),
             curves, options.tolerance.value_or(0));
}

template <class T>
exit_status solve_system(const linear_system<T>& s, solve_options options, solve_result result,
                         solve_watch& progress) {
  using single = std::conditional_t<std::is_same_v<T, double>, float, std::complex<float>>;
  stopwatch watch;
  progress.show("");
  if (!options.no_cache) prefer_quick_start(std::ssize(s.a.values()) * std::ssize(s.b));
  const context ctx = tuned_context(find_device(options.device), options);
  if (s.a.rows() != s.a.cols()) options.method = "qr";
  if (options.method != "qr") suit_to_matrix(options, s.a);
  fill_in_defaults(options, ctx.device());

  result.device = ctx.device().name();
  result.shape = ctx.profile().shape == kernel_shape::cpu ? "cpu" : "gpu";
  result.emulated = options.precision == "double" && !ctx.device().supports_double();
  result.rows = s.a.rows();
  result.cols = s.a.cols();
  result.entries = std::ssize(s.a.values());
  result.notes.setup_seconds = watch.lap();
  const auto x = options.precision == "double"
                     ? run_method(ctx, s, options, progress, result.notes)
                     : convert_all<T>(run_method(ctx, in_single<single>(s, result.warnings),
                                                 options, progress, result.notes));
  progress.finish();
  if (options.timings) result.timings = ctx.timings();
  measure(s, x, result);
  judge(result, options);

  const bool solved = result.worst.outcome != verdict::failed;
  if (solved && !options.solution.empty())
    files::write(options.solution, host_matrix<T>::dense(s.a.cols(), std::ssize(x), joined(x)),
                 solution_format(options));
  print_result(result, options);
  if (!options.plot.empty()) plot(s, result, options);
  return solved ? exit_status::success : exit_status::numerical_failure;
}

}  // namespace

exit_status run_solve(solve_options options) {
  imply_multigrid(options);
  check_options(options);
  solve_watch progress(options);
  progress.show("reading");
  stopwatch watch;
  solve_result result;
  const any_system loaded = load_system(options, result.warnings);
  result.read_seconds = watch.lap();
  return std::visit([&](const auto& s) { return solve_system(s, options, result, progress); },
                    loaded);
}

}  // namespace clsolve::command
