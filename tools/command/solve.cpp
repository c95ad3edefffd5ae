#include <clsolve/matrix_market.hpp>

#include "command/methods.hpp"
#include "command/solve_result.hpp"
#include "problems/residual.hpp"

namespace clsolve::command {
namespace {

namespace fs = std::filesystem;

/// What can be refused before a long read or solve.
void check_options(const solve_options& o) {
  if (!o.triangle.empty() && !o.method.empty())
    refuse("--triangle solves by substitution, so it cannot go with --method");
  if (o.preconditioner == "ilu0" && (o.method == "lu" || !o.triangle.empty()))
    refuse("--preconditioner goes only with --method bicgstab");
  if (o.tolerance && (*o.tolerance < 0 || !std::isfinite(*o.tolerance)))
    refuse("--tolerance must be a finite number that is not negative");
  if (o.max_iterations < 0) refuse("--max-iterations cannot be negative");
  if (o.solution.empty()) return;

  std::error_code absent;
  const fs::path folder = fs::absolute(o.solution).parent_path();
  if (!fs::is_directory(folder)) refuse("{}: there is no folder {}", o.solution, folder.string());
  if (fs::is_directory(o.solution)) refuse("{}: this is a folder, not a file", o.solution);
  if (fs::equivalent(o.solution, o.matrix, absent))
    refuse("{}: the solution would replace the matrix", o.solution);
}

void fill_in_defaults(solve_options& o, const device& target, bool dense) {
  if (!o.triangle.empty()) o.method = "triangular";
  if (o.method.empty()) o.method = dense && o.preconditioner != "ilu0" ? "lu" : "bicgstab";
  if (o.preconditioner.empty()) o.preconditioner = o.method == "bicgstab" ? "ilu0" : "none";
  if (o.precision.empty()) {
    o.precision = target.supports_double() ? "double" : "single";
    if (!target.supports_double())
      fmt::print(stderr, "clsolve: {} has no double precision, so this solve is in single\n",
                 target.name());
  }
  if (!o.tolerance) o.tolerance = o.precision == "double" ? 1e-8 : 1e-5;
}

template <class Single, class T>
attempt<Single> run_in_single(const context& ctx, const linear_system<T>& s,
                              const solve_options& options, const progress_line& progress) {
  const auto a = transform<Single>(
      s.a, [](std::int64_t, std::int64_t, const T& value) { return static_cast<Single>(value); });
  const std::vector<Single> b = convert<Single>(s.b);
  const auto fits = [](long double largest) {
    return largest == 0 || (largest >= std::numeric_limits<float>::min() &&
                            largest <= std::numeric_limits<float>::max());
  };
  if (!fits(problems::largest(s.a.values())) || !fits(problems::largest(s.b)))
    refuse(
        "the system's values are outside the range of single precision; scale it, or use double");
  return run_method(ctx, a, b, options, progress);
}

/// A residual above the tolerance is the precision's doing if x solves a system within rounding of
/// the user's. On a singular system a huge x does that too, so the residual must also be small.
void judge(solve_result& r, const solve_options& options, double epsilon) {
  const double roundings = std::max(32.0, std::sqrt(static_cast<double>(r.rows)) * 8);
  if (r.relative_residual <= options.tolerance) {
    r.outcome = verdict::converged;
    r.message.clear();
  } else if (!r.message.empty()) {
    return;
  } else if (!std::isfinite(r.relative_residual)) {
    r.message = fmt::format("the solution overflows {} precision", options.precision);
  } else if (r.backward_error > roundings * epsilon) {
    r.message = fmt::format("rounding errors grew, and left a relative residual of {:.2e}",
                            r.relative_residual);
  } else if (r.relative_residual > std::pow(epsilon, 0.25)) {
    r.message =
        fmt::format("the matrix is singular to {} precision: the relative residual is {:.2e}",
                    options.precision, r.relative_residual);
  } else {
    r.outcome = verdict::precision_limit;
    r.message = fmt::format(
        "the relative residual of {:.2e} misses the tolerance, but {} precision allows no better",
        r.relative_residual, options.precision);
  }
}

/// Fills in `result`, and returns x if the solve succeeded.
template <class T, class Working>
std::optional<host_matrix<T>> assess(const linear_system<T>& s, const attempt<Working>& tried,
                                     const solve_options& options, solve_result& result) {
  result.iterations = tried.iterations;
  result.message = tried.failure;
  result.setup_seconds += tried.setup_seconds;
  result.solve_seconds = tried.solve_seconds;
  if (!tried.x) return std::nullopt;

  std::vector<T> x = convert<T>(*tried.x);
  const problems::accuracy accuracy = problems::accuracy_of(s.a, x, s.b);
  result.relative_residual = accuracy.relative_residual;
  result.backward_error = accuracy.backward_error;
  if (!s.known_solution.empty())
    result.relative_error =
        problems::ratio(problems::two_norm(problems::difference(x, s.known_solution)),
                        problems::two_norm(s.known_solution));
  judge(result, options, std::numeric_limits<decltype(std::abs(Working()))>::epsilon());
  if (result.outcome == verdict::failed) return std::nullopt;
  return host_matrix<T>::dense(s.a.rows(), 1, std::move(x));
}

template <class T>
exit_status solve_system(const linear_system<T>& s, solve_options options, double read_seconds,
                         const progress_line& progress) {
  using single = std::conditional_t<std::is_same_v<T, double>, float, std::complex<float>>;
  stopwatch watch;
  progress.show("");
  const context ctx = context::create(find_device(options.device));
  fill_in_defaults(options, ctx.device(), s.a.is_dense());

  solve_result result;
  result.device = ctx.device().name();
  result.shape = ctx.profile().shape == kernel_shape::cpu ? "cpu" : "gpu";
  result.rows = s.a.rows();
  result.entries = std::ssize(s.a.values());
  result.read_seconds = read_seconds;
  result.setup_seconds = watch.lap();
  const auto x = options.precision == "double"
                     ? assess(s, run_method(ctx, s.a, s.b, options, progress), options, result)
                     : assess(s, run_in_single<single>(ctx, s, options, progress), options, result);
  progress.show("");
  print_result(result, options);
  if (!x) return exit_status::numerical_failure;
  if (!options.solution.empty()) write_matrix_market(options.solution, *x);
  return exit_status::success;
}

}  // namespace

exit_status run_solve(const solve_options& options) {
  check_options(options);
  const progress_line progress;
  progress.show("reading");
  stopwatch watch;
  const any_system loaded = load_system(options);
  return std::visit([&](const auto& s) { return solve_system(s, options, watch.lap(), progress); },
                    loaded);
}

}  // namespace clsolve::command
