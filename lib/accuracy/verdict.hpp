#pragma once

#include <clsolve/krylov.hpp>

#include "core/numbers.hpp"

namespace clsolve::detail {

/// A solved x has an estimated error of at most this many tolerances.
constexpr double error_per_tolerance = 1000;

inline double default_tolerance(element_type type) { return is_double(type) ? 1e-8 : 1e-5; }

/// What is known about one x, all of it recomputed from x.
struct evidence {
  /// That of x's numbers.
  double epsilon = 0;
  /// For the relative residual, and for the error. An x has no `error_limit` in the plain test.
  double tolerance = 0;
  std::optional<double> error_limit = std::nullopt;

  double relative_residual = HUGE_VAL;
  /// In norm, and row by row.
  double backward_error = HUGE_VAL;
  double row_backward_error = HUGE_VAL;
  /// The estimate, overall or in the worst part, if one was made. It is infinite if A is singular
  /// to working precision.
  std::optional<double> error = std::nullopt;
  /// Whether x is for the nearest b that has a solution, which is too far from the given one.
  bool is_b_out_of_reach = false;
  /// Why the work on x could not go on.
  std::optional<solve_outcome> stopped = std::nullopt;
};

/// The one place that decides whether a system was solved.
solve_outcome verdict(const evidence& e);
/// For the result of a backward stable method, which leaves only its error to judge.
solve_outcome verdict_on_error(element_type type, double error);

/// What happened, for the user.
const char* describe(solve_outcome outcome);

/// Such as "x may be wrong by 1e-03 of its size".
std::string doubt_in_words(std::string_view subject, double error);

/// Whether x is of use: solved, or ill-conditioned.
inline bool has_solution(solve_outcome outcome) {
  return solve_report({outcome}).ok() || outcome == solve_outcome::ill_conditioned;
}

}  // namespace clsolve::detail
