#include "command/methods.hpp"

#include <clsolve/clsolve.hpp>

#include "problems/device_csr.hpp"

namespace clsolve::command {
namespace {

template <class View>
auto triangle_of(const View& a, const solve_options& options) {
  if (is_upper(options)) return is_unit(options) ? a.unit_upper() : a.upper();
  return is_unit(options) ? a.unit_lower() : a.lower();
}

template <class T>
class method_runner {
 public:
  method_runner(const context& ctx, const host_matrix<T>& a, const std::vector<T>& b,
                const solve_options& options, const progress_line& progress)
      : ctx_(ctx), a_(a), options_(options), progress_(progress), b_(ctx, b) {}

  attempt<T> run() {
    progress_.show("setting up (the first run on a device also builds kernels)");
    if (options_.method == "lu") {
      lu();
    } else if (options_.method == "bicgstab") {
      iterate(a_.is_dense() ? a_.to_sparse() : a_);
    } else if (a_.is_dense()) {
      dense_triangle();
    } else {
      sparse_triangle();
    }
    return std::move(result_);
  }

 private:
  /// Ends the set-up, and returns whether the solve can go ahead.
  bool set_up(const pivot_status& status, std::string_view what, std::string_view advice = {}) {
    if (!status.ok())
      result_.failure = fmt::format("{}: {}{}", what, status.message(index_base::one), advice);
    result_.setup_seconds = watch_.lap();
    progress_.show("solving");
    return status.ok();
  }

  void finish(const buffer<T>& x) {
    result_.x = x.read();
    result_.solve_seconds = watch_.lap();
  }

  void lu() {
    const std::int64_t n = a_.rows();
    const double gigabytes = static_cast<double>(n) * static_cast<double>(n) * sizeof(T) / 1e9;
    if (!a_.is_dense() && 2e9 * gigabytes > static_cast<double>(ctx_.device().memory()))
      refuse("LU would store all {0} by {0} entries, {1:.0f} GB; use --method bicgstab", n,
             gigabytes);
    buffer<T> values =
        a_.is_dense() ? buffer<T>(ctx_, a_.values()) : buffer<T>(ctx_, a_.to_dense().values());
    buffer<std::int32_t> swaps(ctx_, n);
    const matrix_view<T> factors = values.matrix(n, n, layout::column_major);
    const pivot_status status = lu_factor(ctx_, factors, swaps);
    const bool singular = status.fault() == pivot_fault::zero_pivot;
    if (!set_up(status, singular ? "the matrix is singular" : "LU overflowed")) return;
    lu_solve(ctx_, factors, swaps, b_);
    finish(b_);
  }

  void dense_triangle() {
    const buffer<T> values(ctx_, a_.values());
    const auto part =
        triangle_of(values.matrix(a_.rows(), a_.cols(), layout::column_major), options_);
    if (!set_up(check_diagonal(ctx_, part), "the triangle is singular")) return;
    triangular_solve(ctx_, part, b_);
    finish(b_);
  }

  void sparse_triangle() {
    const problems::device_csr<T> a(ctx_, a_);
    const sparse_triangular_solver<T> solver(ctx_, triangle_of(a.view, options_));
    if (!set_up(solver.status(), "the triangle is singular")) return;
    solver.apply(b_);
    finish(b_);
  }

  void iterate(const host_matrix<T>& sparse) {
    const problems::device_csr<T> a(ctx_, sparse);
    auto preconditioner = linear_operator<T>::identity(sparse.rows());
    if (options_.preconditioner == "ilu0") {
      const ilu<T> factors(ctx_, a.view);
      if (!set_up(factors.status(), "ILU0 failed", "; try --method lu, which pivots")) return;
      preconditioner = factors;
    }
    result_.setup_seconds += watch_.lap();

    const auto show = [&](const solve_progress& now) {
      progress_.show(
          fmt::format("iteration {}, residual {:.2e}", now.iteration, now.relative_residual));
      return true;
    };
    buffer<T> x(ctx_, sparse.rows());
    const solve_report report = bicgstab(ctx_, a.view, preconditioner, b_, x,
                                         {.relative_tolerance = options_.tolerance,
                                          .max_iterations = options_.max_iterations,
                                          .progress = show});
    result_.iterations = report.iterations();
    const bool limited = report.outcome() == solve_outcome::iteration_limit;
    if (!report.ok())
      result_.failure = fmt::format("BiCGStab failed: {}; {}try --method lu", report.message(),
                                    limited ? "raise --max-iterations, or " : "");
    finish(x);
  }

  const context& ctx_;
  const host_matrix<T>& a_;
  const solve_options& options_;
  const progress_line& progress_;
  stopwatch watch_;
  buffer<T> b_;
  attempt<T> result_;
};

}  // namespace

template <class T>
attempt<T> run_method(const context& ctx, const host_matrix<T>& a, const std::vector<T>& b,
                      const solve_options& options, const progress_line& progress) {
  return method_runner<T>(ctx, a, b, options, progress).run();
}

template <class T>
using method_function = attempt<T>(const context&, const host_matrix<T>&, const std::vector<T>&,
                                   const solve_options&, const progress_line&);
template method_function<float> run_method;
template method_function<double> run_method;
template method_function<std::complex<float>> run_method;
template method_function<std::complex<double>> run_method;

}  // namespace clsolve::command
