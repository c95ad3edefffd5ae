#include "lapack/gecon.hpp"

#include <clsolve/condition.hpp>
#include <clsolve/dense.hpp>

#include "blas/trsm.hpp"
#include "codegen/lapack_families.hpp"
#include "core/fail.hpp"
#include "lapack/lange.hpp"
#include "runtime/launch.hpp"
#include "runtime/validation.hpp"

#include <algorithm>
#include <cmath>

namespace clsolve::detail {
namespace {

/// Overwrites a vector with its product with the inverse, or with the inverse's adjoint.
using inverse = std::function<void(const matrix_ref& x, bool adjoint)>;

/// Hager's method with Higham's refinements: climbs from one column of the inverse to a larger one,
/// guided by a gradient. Each trial gives a lower bound on the norm. They are scaled by `size`.
double lacn2(executor& exec, element_type type, extent n, double size, const inverse& solve) {
  const scratch x(exec, type, n);
  const scratch row(exec, element_type::int32, 1);
  const auto fill = [&](std::string_view kernel, double entry, const auto&... arguments) {
    launch_loop(exec, {families::lacn2, type}, kernel, n,
                {n, {type, entry}, arguments..., x.memory()});
  };
  const auto trial = [&] {
    solve(x.ref(), false);
    const double norm = one_norm(exec, x.ref());
    return std::isnan(norm) ? HUGE_VAL : norm;
  };

  const auto order = static_cast<double>(n);
  fill("fill_trial", size / order, false);
  double best = trial();
  for (int step = 0; step < 4 && std::isfinite(best); ++step) {
    fill("keep_signs", size);
    solve(x.ref(), true);
    find_pivot(exec, x.ref(), 0, 0, n, row.ref());
    fill("fill_unit", size, row.memory());
    const double column = trial();
    if (column <= best && step > 0) break;
    best = std::max(best, column);
  }
  // This vector, whose norm is 3n/2, catches matrices on which the ascent stops short.
  fill("fill_trial", size / (1.5 * order), true);
  return std::max(best, trial());
}

double gecon(executor& exec, const matrix_ref& factors, double norm, const inverse& solve) {
  require(factors.rows == factors.cols, "the factors are {} by {}, but must be square",
          factors.rows, factors.cols);
  require(norm >= 0 || std::isnan(norm), "the norm is {}, but cannot be negative", norm);
  require_single(factors, "a condition estimate");
  check_input(exec, factors, "the factors");
  if (factors.empty()) return 1;
  if (norm == 0 || !std::isfinite(norm)) return 0;
  // Scaling the trials down with a small matrix keeps their solutions near the condition number.
  const double size = std::min(norm, 1.0);
  const double estimate = lacn2(exec, factors.type, factors.rows, size, solve);
  return estimate == 0 ? 0 : std::min(size / norm / estimate, 1.0);
}

}  // namespace

double triangle_reciprocal_condition(executor& exec, const matrix_ref& a, triangle part) {
  return gecon(
      exec, a, band_one_norm(exec, a, band_of(part)), [&](const matrix_ref& x, bool adjoint) {
        trsm(exec, adjoint ? a.transposed().conjugate() : a, adjoint ? part.transposed() : part, x);
      });
}

double lu_reciprocal_condition(executor& exec, const matrix_ref& lu, double norm) {
  // Row swaps only reorder the inverse's columns, which leaves its norm alone.
  return gecon(exec, lu, norm, [&](const matrix_ref& x, bool adjoint) {
    const matrix_ref a = adjoint ? lu.transposed().conjugate() : lu;
    trsm(exec, a, {.upper = false, .unit = !adjoint}, x);
    trsm(exec, a, {.upper = true, .unit = adjoint}, x);
  });
}

double cholesky_reciprocal_condition(executor& exec, const matrix_ref& factor, triangle part,
                                     double norm) {
  return gecon(exec, factor, norm, [&](const matrix_ref& x, bool /*adjoint*/) {
    cholesky_solve(exec, factor, part, x);
  });
}

}  // namespace clsolve::detail
