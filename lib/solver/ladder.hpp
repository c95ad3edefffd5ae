#pragma once

#include "solver/inspect.hpp"

namespace clsolve::detail {

/// A step, and when it is worth taking.
struct rung {
  solver_step step;
  /// It is passed over if its complete factorization would need more multiplications.
  std::optional<double> most_work = std::nullopt;
};

/// Throws if the options ask for what cannot suit the matrix.
void check_choices(const matrix_facts& facts, const solver_options& options);

bool leaves_all_choices(const solver_options& options);

/// The steps to try, in order, for options that have been checked.
std::vector<rung> ladder_for(const matrix_facts& facts, const solver_options& options);

inline bool is_dense(solver_method m) {
  return m == solver_method::cholesky || m == solver_method::lu;
}
inline bool is_iterative(solver_method m) {
  return m == solver_method::cg || m == solver_method::bicgstab || m == solver_method::gmres;
}
inline bool is_complete_lu(const solver_step& step) {
  return step.method == solver_method::lu || step.method == solver_method::triangular ||
         (step.method == solver_method::direct && step.preconditioner == preconditioner_kind::ilu);
}
constexpr double work_of_dense_lu(extent size) {
  const auto n = static_cast<double>(size);
  return n * n * n / 3;
}
bool operator==(const solver_step& a, const solver_step& b);

/// Tells early that an iteration will not reach its tolerance in good time.
class pace {
 public:
  /// `patience` is the iterations that it may be expected to need.
  pace(extent patience, double tolerance) : patience_(patience), tolerance_(tolerance) {}

  /// Takes each iteration's relative residual in turn.
  void note(double residual);
  /// There must have been one.
  bool is_hopeless() const;
  /// Whether the latter half of many iterations has not even halved the residual.
  bool has_stalled() const;

 private:
  extent patience_;
  double tolerance_;
  double latest_ = 0;
  /// The least so far, after each iteration.
  std::vector<double> least_;
};

/// The patience for a matrix of this order. On a grid, iterations grow with the side.
extent patience_for(extent size);

}  // namespace clsolve::detail
