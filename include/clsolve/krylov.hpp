#pragma once

#include <clsolve/linear_operator.hpp>
#include <clsolve/outcome.hpp>

#include <optional>
#include <string>

namespace clsolve {

/// What a solve is doing. The Krylov methods themselves only iterate and check.
enum class solve_stage { iterating, ordering, setting_up, factoring, checking };

namespace detail {
struct progress_summary {
  std::int64_t attempt = 0;
  std::int64_t column = 0;
  solve_stage stage = solve_stage::iterating;
  std::optional<double> fraction = std::nullopt;
};
}  // namespace detail

/// Where a solve has got to.
class solve_progress {
 public:
  std::int64_t iteration() const noexcept { return iteration_; }
  /// The method's running estimate of ||b - A x|| / ||b||.
  double relative_residual() const noexcept { return relative_residual_; }
  /// For a `solver`: how many methods it has left behind, and which right-hand side it is on.
  std::int64_t attempt() const noexcept { return summary_.attempt; }
  std::int64_t column() const noexcept { return summary_.column; }
  solve_stage stage() const noexcept { return summary_.stage; }
  /// For a `solver`: about how much of the stage is done, from 0 to 1, if it can tell.
  std::optional<double> fraction() const noexcept { return summary_.fraction; }

  /// Not part of the API.
  solve_progress(std::int64_t iteration, double relative_residual,
                 const detail::progress_summary& summary = {})
      : iteration_(iteration), relative_residual_(relative_residual), summary_(summary) {}

 private:
  std::int64_t iteration_;
  double relative_residual_;
  detail::progress_summary summary_;
};

struct krylov_options {
  /// The system is solved when ||b - A x|| is at most this times ||b||, in the 2-norm, and the
  /// estimate of x's error is at most 1000 times this. By default 1e-8 in double precision and 1e-5
  /// in single.
  std::optional<double> relative_tolerance = std::nullopt;
  /// It is also solved, whatever the error, when ||b - A x|| is at most this.
  double absolute_tolerance = 0;
  /// By default 1000, or for a `solver` 10,000 over all that it tries.
  std::optional<std::int64_t> max_iterations = std::nullopt;
  /// Starts from the contents of x instead of from zero.
  bool use_initial_guess = false;
  /// Called after each iteration, on the solving thread, also while the error is being checked.
  /// Returning false cancels the solve.
  /// A `solver` also calls it in its other stages.
  std::function<bool(const solve_progress&)> progress = nullptr;
  /// The iterations after which GMRES restarts, from 1 to 10,000. It keeps a vector for each.
  std::int64_t restart = 30;
  /// Makes GMRES keep a second vector for each, so that the preconditioner may be nearly singular
  /// or vary from call to call.
  bool flexible = false;
  /// False asks for the plain test of the residual, and nothing else. That takes about half the
  /// work, but penalties, mixed units, weak links or a stale guess can then hide a wrong x. True
  /// asks for more than the default: that x is right on its own scale wherever b is not zero.
  std::optional<bool> componentwise = std::nullopt;
};

namespace detail {
struct solve_summary {
  solve_outcome outcome = solve_outcome::converged;
  std::int64_t iterations = 0;
  double relative_residual = 0;
  double backward_error = 0;
  /// The same row by row, and the corrections after the first solve.
  double row_backward_error = 0;
  int corrections = 0;
  /// More about a failure, and what to try.
  std::string explanation = {};
  /// As in `solver_report`.
  std::optional<double> forward_error = std::nullopt;
  std::optional<double> error_bound = std::nullopt;
  std::optional<double> inconsistency = std::nullopt;
  std::int64_t nullity = 0;
  std::vector<std::string> unused_options = {};
};
}  // namespace detail

/// How a solve ended. Its figures are recomputed from the x that was returned.
class [[nodiscard]] solve_report {
 public:
  solve_outcome outcome() const noexcept { return summary_.outcome; }
  bool converged() const noexcept { return outcome() == solve_outcome::converged; }
  /// Whether the system is solved.
  bool ok() const noexcept { return converged() || outcome() == solve_outcome::precision_limit; }
  std::int64_t iterations() const noexcept { return summary_.iterations; }
  /// ||b - A x|| / ||b||, or 0 if both are zero.
  double relative_residual() const noexcept { return summary_.relative_residual; }
  /// ||b - A x|| over the norm of |A| |x| + |b|.
  double backward_error() const noexcept { return summary_.backward_error; }
  /// An estimate of x's largest error over its largest element. It is infinite if A is singular to
  /// working precision. There is none if the solve failed, or if none was asked for.
  std::optional<double> forward_error() const noexcept { return summary_.forward_error; }
  /// How many null vectors were given or found. x is a solution apart from those.
  std::int64_t nullity() const noexcept { return summary_.nullity; }
  /// For the user. After a failure, a `solver` also says what it passed over and what to try.
  CLSOLVE_API std::string message() const;

  /// Not part of the API.
  explicit solve_report(detail::solve_summary summary) : summary_(std::move(summary)) {}
  const detail::solve_summary& summary() const noexcept { return summary_; }

 private:
  detail::solve_summary summary_;
};

namespace detail {

enum class krylov_method { cg, bicgstab, gmres, minres };

CLSOLVE_API solve_report krylov_solve(krylov_method method, const context& ctx,
                                      const operator_ref& a, const operator_ref& m,
                                      const matrix_ref& b, const matrix_ref& x,
                                      const krylov_options& options);

/// As parameters' types these are not deduced, so arguments convert to them.
template <class T>
using operator_of = linear_operator<value_t<T>>;
template <class T>
using input_of = vector_view<const value_t<T>>;

template <class T>
solve_report krylov_solve(krylov_method method, const context& ctx, const operator_of<T>& a,
                          const operator_of<T>& m, const input_of<T>& b, const vector_view<T>& x,
                          const krylov_options& options) {
  static_assert(!std::is_const_v<T>, "the solution is read-only");
  return krylov_solve(method, ctx, a.ref(), m.ref(), b.ref(), x.ref(), options);
}

}  // namespace detail

// These solve A x = b with the preconditioner `m`. `a` and `m` convert to `linear_operator<T>`, and
// `b` to `vector_view<const T>`. They wait for the device, and throw `error` only for misuse and
// OpenCL failures.

/// Conjugate gradients, for A and M that are Hermitian and definite.
template <class T>
solve_report cg(const context& ctx, const detail::operator_of<T>& a,
                const detail::operator_of<T>& m, const detail::input_of<T>& b,
                const vector_view<T>& x, const krylov_options& options = {}) {
  return detail::krylov_solve(detail::krylov_method::cg, ctx, a, m, b, x, options);
}
template <class T>
solve_report cg(const context& ctx, const detail::operator_of<T>& a,
                const detail::operator_of<T>& m, const detail::input_of<T>& b, buffer<T>& x,
                const krylov_options& options = {}) {
  return clsolve::cg(ctx, a, m, b, x.view(), options);
}

/// MINRES, for a Hermitian A that may be indefinite, and an M that is Hermitian and definite.
template <class T>
solve_report minres(const context& ctx, const detail::operator_of<T>& a,
                    const detail::operator_of<T>& m, const detail::input_of<T>& b,
                    const vector_view<T>& x, const krylov_options& options = {}) {
  return detail::krylov_solve(detail::krylov_method::minres, ctx, a, m, b, x, options);
}
template <class T>
solve_report minres(const context& ctx, const detail::operator_of<T>& a,
                    const detail::operator_of<T>& m, const detail::input_of<T>& b, buffer<T>& x,
                    const krylov_options& options = {}) {
  return clsolve::minres(ctx, a, m, b, x.view(), options);
}

/// BiCGStab, for any A, preconditioned on the right.
template <class T>
solve_report bicgstab(const context& ctx, const detail::operator_of<T>& a,
                      const detail::operator_of<T>& m, const detail::input_of<T>& b,
                      const vector_view<T>& x, const krylov_options& options = {}) {
  return detail::krylov_solve(detail::krylov_method::bicgstab, ctx, a, m, b, x, options);
}
template <class T>
solve_report bicgstab(const context& ctx, const detail::operator_of<T>& a,
                      const detail::operator_of<T>& m, const detail::input_of<T>& b, buffer<T>& x,
                      const krylov_options& options = {}) {
  return clsolve::bicgstab(ctx, a, m, b, x.view(), options);
}

/// Restarted GMRES, for any A, preconditioned on the right. Its residual never rises.
template <class T>
solve_report gmres(const context& ctx, const detail::operator_of<T>& a,
                   const detail::operator_of<T>& m, const detail::input_of<T>& b,
                   const vector_view<T>& x, const krylov_options& options = {}) {
  return detail::krylov_solve(detail::krylov_method::gmres, ctx, a, m, b, x, options);
}
template <class T>
solve_report gmres(const context& ctx, const detail::operator_of<T>& a,
                   const detail::operator_of<T>& m, const detail::input_of<T>& b, buffer<T>& x,
                   const krylov_options& options = {}) {
  return clsolve::gmres(ctx, a, m, b, x.view(), options);
}

}  // namespace clsolve
