#pragma once

#include "codegen/family.hpp"

// The families of cl/accuracy. Its iterate.cl and part_maxima.cl are in `vector`, which every solve
// builds anyway.

namespace clsolve::detail {

namespace families {
extern const family sparse_residual;
extern const family dense_residual;
}  // namespace families

/// A backward error of up to this many epsilons is only rounding.
inline constexpr double within_rounding = 16;
/// Coefficients down to this share of a row's largest show that their unknowns are in like units.
inline constexpr double like_size = 1e-3;
/// A random vector has about 1 / sqrt(n) of its norm along any direction. So once refinement has
/// shrunk it this far, a direction that resists can have been missed only by a small chance.
/// Further digits cost little with complete factors in full precision.
inline constexpr double probe_depth_for_iteration = 1e-5;
inline constexpr double probe_depth_for_factors = 1e-7;

/// What `measure_columns` finds for each column, after Blue's three sums.
namespace column_figure {
enum : int { loaded = 3, unloaded, negative, count };
}

/// CPU shape: the most rows that a task of `dense_residual` takes.
constexpr int tallest_residual_task = 256;

void write_refinement_steps(program_writer& out);

/// CPU shape: the columns whose sparse residuals are summed side by side.
inline int residual_bundle_for(const kernel_target& target) {
  return target.lanes() * (is_complex(target.scalar) ? 1 : 2);
}

}  // namespace clsolve::detail
