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
  if (o.preconditioner == "ilu0" &&
      (!o.triangle.empty() || (!o.method.empty() && o.method != "bicgstab")))
    refuse("--preconditioner goes only with --method bicgstab");
  if (o.method == "mixed" && o.precision == "single")
    refuse("--method mixed refines to double precision, so it cannot go with --precision single");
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
  if (o.method == "mixed") o.precision = "double";
  if (o.precision.empty()) {
    o.precision = target.supports_double() ? "double" : "single";
    if (!target.supports_double())
      fmt::print(stderr, "clsolve: {} has no double precision, so this solve is in single\n",
                 target.name());
  }
  if (!o.tolerance) o.tolerance = o.precision == "double" ? 1e-8 : 1e-5;
}

/// The system rounded to single precision, unless that would change more than last digits.
template <class Single, class T>
linear_system<Single> in_single(const linear_system<T>& s) {
  using limits = std::numeric_limits<float>;
  const auto require_fit = [](long double size, std::string_view what) {
    if (size != 0 && (size < limits::min() || size > limits::max()))
      refuse("{} is outside the range of single precision; scale the system, or use double", what);
  };
  std::vector<double> row_sizes(s.b.size());
  const auto a = transform<Single>(s.a, [&](std::int64_t i, std::int64_t, const T& value) {
    double& size = row_sizes[static_cast<std::size_t>(i)];
    size = std::max(size, std::abs(value));
    return static_cast<Single>(value);
  });
  for (std::size_t i = 0; i < row_sizes.size(); ++i)
    require_fit(row_sizes[i], fmt::format("row {}", i + 1));
  require_fit(problems::largest(s.b), "the right-hand side");
  return {a, convert<Single>(s.b), {}};
}

/// Runs the method on `working`, which is the system in the precision chosen.
template <class T, class Working>
std::optional<std::vector<T>> run_method(const context& ctx, const linear_system<Working>& working,
                                         const solve_options& options,
                                         const progress_line& progress, method_notes& notes) {
  progress.show("factoring (the first run on a device also builds kernels)");
  attempt<Working> run{ctx, working.a, working.b, options, progress, std::nullopt, notes};
  const bool sparse =
      options.triangle.empty() ? options.method == "bicgstab" : !working.a.is_dense();
  (sparse ? run_sparse<Working> : run_dense<Working>)(run);
  notes = run.notes;
  return run.x ? std::optional(convert<T>(*run.x)) : std::nullopt;
}

template <class T>
void measure(const linear_system<T>& s, const std::vector<T>& x, solve_result& result) {
  const problems::accuracy accuracy = problems::accuracy_of(s.a, x, s.b);
  result.relative_residual = accuracy.relative_residual;
  result.backward_error = accuracy.backward_error;
  if (!s.known_solution.empty())
    result.relative_error =
        problems::ratio(problems::two_norm(problems::difference(x, s.known_solution)),
                        problems::two_norm(s.known_solution));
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
  result.notes.setup_seconds = watch.lap();
  const auto x = options.precision == "double"
                     ? run_method<T>(ctx, s, options, progress, result.notes)
                     : run_method<T>(ctx, in_single<single>(s), options, progress, result.notes);
  if (x) measure(s, *x, result);
  judge(result, options);
  progress.show("");

  const bool solved = result.outcome != verdict::failed;
  if (x && solved && !options.solution.empty())
    write_matrix_market(options.solution, host_matrix<T>::dense(s.a.rows(), 1, *x));
  print_result(result, options);
  return solved ? exit_status::success : exit_status::numerical_failure;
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
