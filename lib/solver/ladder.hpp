#pragma once

#include "solver/inspect.hpp"

namespace clsolve::detail {

/// A step, and when it is worth taking.
struct rung {
  solver_step step;
  /// It is passed over if a complete sparse factorization would need more multiplications.
  std::optional<double> most_work = std::nullopt;
};

/// Throws if the options ask for what cannot suit the matrix.
void check_choices(const matrix_facts& facts, const solver_options& options);

/// The steps to try, in order, for options that have been checked.
std::vector<rung> ladder_for(const matrix_facts& facts, const solver_options& options);

inline bool is_dense(solver_method m) {
  return m == solver_method::cholesky || m == solver_method::lu;
}
inline bool is_iterative(solver_method m) {
  return m == solver_method::cg || m == solver_method::bicgstab || m == solver_method::gmres;
}
bool operator==(const solver_step& a, const solver_step& b);

/// Tells early that an iteration will not reach its tolerance in good time.
class pace {
 public:
  /// `patience` is the iterations that it may be expected to need.
  pace(extent patience, double tolerance) : patience_(patience), tolerance_(tolerance) {}

  /// Takes each iteration's relative residual in turn.
  bool is_hopeless(double residual);

 private:
  extent patience_;
  double tolerance_;
  /// The least so far, after each iteration.
  std::vector<double> least_;
};

/// The patience for a matrix of this order. On a grid, iterations grow with the side.
extent patience_for(extent size);

}  // namespace clsolve::detail
