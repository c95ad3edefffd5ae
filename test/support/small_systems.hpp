#pragma once

#include "support/scaled_system.hpp"

// Small systems of several kinds in whole numbers, with what elimination in extended precision
// makes of them.

namespace clsolve::test {

struct small_system {
  /// x is the solution if the matrix is regular.
  known_system<double> known;
  /// In the infinity norm and before any scaling, or infinity if it is singular.
  double condition = 0;
  bool is_consistent = true;
};

/// Number `k` is general, nearly singular, singular, definite, indefinite, a KKT system or a
/// graph's Laplacian in turn. Two in three have their rows and columns scaled by up to 2^`widest`.
small_system small_system_number(random_source& random, int k, int widest);

/// The largest error over the largest element.
double relative_error(const std::vector<double>& x, const std::vector<double>& right);

/// Checks a solver's answer. It must not call a wrong x solved, and must solve the system if the
/// condition number is below `easy`. `epsilon` is that of its arithmetic.
void check_answer(const small_system& s, const solver_report& report, const std::vector<double>& x,
                  double easy, double epsilon);

}  // namespace clsolve::test
