#pragma once

#include <clsolve/context.hpp>
#include <clsolve/outcome.hpp>
#include <clsolve/pivot_status.hpp>
#include <clsolve/views.hpp>

#include <optional>
#include <utility>

namespace clsolve {

struct mixed_options {
  /// The most corrections after the first solve, with each set of factors.
  int max_refinements = 30;
  /// Also finds `reciprocal_condition()`, at the cost of about ten more solves.
  bool estimate_condition = false;
};

/// Why a mixed-precision solve factored in double after all.
enum class mixed_fallback {
  none,            ///< It did not: the single-precision factors were enough.
  out_of_range,    ///< A's norm is too large or too small for a float.
  bad_pivot,       ///< A is singular in single precision, or its factors overflow.
  stalled,         ///< Refinement did not solve the system, or reached its limit.
  ill_conditioned  ///< The condition was asked for, and is too large to estimate in single.
};

namespace detail {
struct mixed_summary {
  mixed_fallback fallback = mixed_fallback::none;
  solve_outcome outcome = solve_outcome::converged;
  int refinements = 0;
  double backward_error = 0;
  std::optional<double> reciprocal_condition = std::nullopt;
  std::optional<double> forward_error = 0;
};
}  // namespace detail

class [[nodiscard]] mixed_report {
 public:
  /// The verdict on the worst column, as in `direct_report`.
  solve_outcome outcome() const noexcept { return summary_.outcome; }
  bool ok() const noexcept { return outcome() == solve_outcome::converged; }
  /// A sentence for the user, which counts rows from `base`.
  CLSOLVE_API std::string message(index_base base = index_base::zero) const;
  mixed_fallback fallback() const noexcept { return summary_.fallback; }
  /// Of the last factorization. Unless it is ok, X is unspecified.
  const pivot_status& status() const noexcept { return status_; }
  /// The corrections made, with either set of factors.
  int refinements() const noexcept { return summary_.refinements; }
  /// These two are as in `direct_report`.
  double backward_error() const noexcept { return summary_.backward_error; }
  std::optional<double> forward_error() const noexcept { return summary_.forward_error; }
  /// As `lu_reciprocal_condition` gives for the last factors, if it was asked for and X was found.
  std::optional<double> reciprocal_condition() const noexcept {
    return summary_.reciprocal_condition;
  }

  /// Not part of the API.
  mixed_report(pivot_status status, const detail::mixed_summary& summary)
      : status_(std::move(status)), summary_(summary) {}

 private:
  pivot_status status_;
  detail::mixed_summary summary_;
};

namespace detail {
CLSOLVE_API mixed_report mixed_solve(executor& exec, const matrix_ref& a, const matrix_ref& b,
                                     const matrix_ref& x, const mixed_options& options);
}

/// Solves A X = B in double precision with LU factors in single, by iterative refinement. If that
/// fails it factors a copy of A in double. A and B are not changed. Waits for the device.
/// LAPACK: dsgesv or zcgesv.
template <class T>
mixed_report mixed_solve(const context& ctx, const matrix_view<T>& a,
                         const matrix_view<const detail::value_t<T>>& b,
                         const matrix_view<detail::value_t<T>>& x,
                         const mixed_options& options = {}) {
  static_assert(std::is_same_v<decltype(std::abs(T())), double>,
                "mixed_solve takes double or std::complex<double>");
  return detail::mixed_solve(ctx.executor(), a.ref(), b.ref(), x.ref(), options);
}

}  // namespace clsolve
