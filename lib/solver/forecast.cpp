#include "solver/forecast.hpp"

#include <algorithm>

namespace clsolve::detail {
namespace {

/// The host's seconds for a row and for an entry, in an ordering by minimum degree.
constexpr double ordering_row = 6e-7;
constexpr double ordering_entry = 6e-8;

/// Beyond a few cores, a processor's memory gets no faster.
double seconds_of_byte(const device_profile& p) {
  return 1 / (p.shape == kernel_shape::cpu ? 1e10 * std::min(p.compute_units, 6)
                                           : 1e10 * p.compute_units);
}

/// Most GPUs are slow in double precision.
double seconds_of_multiply_add(const device_profile& p, element_type type) {
  const double in_double = p.shape == kernel_shape::cpu ? 1.4e10 * p.vector_bytes / 32 : 5e9;
  const double gain = p.shape == kernel_shape::cpu ? 2 : 8;
  return (is_complex(type) ? 4 : 1) / (p.compute_units * in_double * (is_double(type) ? 1 : gain));
}

/// The iterations for eight digits if the square root of the condition number goes as `length`, or
/// as the diagonal's dominance allows.
double limited_by_dominance(double length, const matrix_survey& survey) {
  return survey.dominance > 0 ? std::min(length, 4 / std::sqrt(survey.dominance)) : length;
}

}  // namespace

forecast::forecast(matrix_analysis& matrix, const solver_options& options,
                   const device_profile& profile, element_type type)
    : matrix_(matrix),
      has_modes_(options.multigrid.near_null || options.multigrid.coordinates),
      has_blocks_(options.block_size.value_or(options.multigrid.block_size.value_or(1)) > 1),
      on_cpu_(profile.shape == kernel_shape::cpu),
      rows_(static_cast<double>(matrix.facts().size)),
      entries_(static_cast<double>(matrix.facts().nonzeros)),
      scalar_bytes_(size_of(type)),
      byte_(seconds_of_byte(profile)),
      multiply_add_(seconds_of_multiply_add(profile, type)),
      launch_(on_cpu_ ? 2e-5 : 6e-6),
      pass_(byte_ * (entries_ * (4 + scalar_bytes_) + 8 * rows_ * scalar_bytes_)) {}

double forecast::iterations_with_levels(const solver_step& step) const {
  const matrix_survey& survey = matrix_.survey();
  if (step.preconditioner == preconditioner_kind::schur) return 280;
  if (has_modes_ && (survey.has_nodes || has_blocks_ || !survey.diffusive)) return 25;
  if (!survey.diffusive) return 300;
  if (survey.has_nodes || has_blocks_) return limited_by_dominance(90, survey);
  const double count = 10 + 170 * std::max(survey.wrong_signs - 0.03, 0.0);
  return limited_by_dominance(count * (survey.has_jumps ? 1.8 : 1), survey) /
         (survey.wrong_signs < 0.03 ? entry_of(step.method).products : 1);
}

/// On a mesh they go as the number of cells across it.
double forecast::iterations_with_triangles(const solver_step& step) const {
  const matrix_survey& survey = matrix_.survey();
  // In a band with no gaps, incomplete factors are complete.
  if (survey.widest_level < entries_ / rows_ / 2 && survey.diffusive && survey.constraints == 0 &&
      step.ordering != ordering::multicolour)
    return 2;
  double count = 5 + rows_ / survey.widest_level * std::min(entries_ / rows_ / 7, 3.0);
  // Jumps, floating parts and rigid-body modes each bring small eigenvalues.
  if (survey.has_jumps) count *= 5;
  if (!survey.grounded || survey.has_nodes) count *= 4;
  if (!survey.diffusive || survey.constraints > 0) count = 4 * count + 300;
  count = limited_by_dominance(count, survey);
  if (step.ordering == ordering::multicolour) count *= 1.8;
  return count / std::sqrt(entry_of(step.method).products * (1 + std::min(step.fill, 4)));
}

/// A GPU solves a triangle level by level.
double forecast::launches_in_triangles(const solver_step& step) const {
  if (on_cpu_) return 2;
  return step.ordering == ordering::multicolour ? 2 * entries_ / rows_
                                                : 6 * rows_ / matrix_.survey().widest_level;
}

step_cost forecast::of_iteration(const solver_step& step, double digits) const {
  const preconditioner_entry& made = preconditioner_of(step);
  const double products = entry_of(step.method).products;
  step_cost cost;
  double count = 0;
  if (made.has_levels) {
    cost.set_up = 80 * pass_ + 600 * launch_;
    cost.iteration = products * (6.5 * pass_ + 40 * launch_);
    count = iterations_with_levels(step);
  } else {
    // Each level of fill reaches one step further, which in a network multiplies a row.
    const double row = entries_ / rows_;
    const double levels = std::min(step.fill, 8);
    const double growth =
        std::min(matrix_.survey().is_mesh() ? std::pow(1 + levels, 1.5) : std::pow(row, levels),
                 rows_ / row);
    cost.analysis = step.match ? 2 * ordering_entry * entries_ : 0;
    cost.set_up = 30 * pass_ * growth * growth + 100 * launch_;
    cost.iteration =
        products * ((1.5 + 1.5 * growth) * pass_ + (8 + launches_in_triangles(step)) * launch_);
    count = iterations_with_triangles(step);
  }
  // The checks of a solution take as long as a few iterations.
  cost.solve = (count * digits / 8 + 1) * cost.iteration + 8 * pass_ + 40 * launch_;
  return cost;
}

step_cost forecast::of_factors(const solver_step& step, factor_size size, bool ordered) const {
  const double bytes = byte_ * scalar_bytes_ * size.entries;
  // A triangle that stands for both is read twice.
  const double sweeps = preconditioner_of(step).needs_hermitian ? 2 : 1;
  step_cost cost{.set_up = size.multiply_adds * multiply_add_ + 25 * bytes + 50 * launch_,
                 .solve = 2.5 * sweeps * bytes + 20 * pass_ + 60 * launch_};
  if (is_dense(step.method)) return cost;
  // A GPU waits for the pivots on a path through the tree.
  if (!on_cpu_) cost.set_up += 3e-6 * std::cbrt(size.multiply_adds);
  const double ordering = ordering_row * rows_ + ordering_entry * entries_;
  const bool dissects = size.multiply_adds > 5000 * entries_;
  cost.analysis = ordering * (ordered ? 0.25 : 1 + (dissects ? 1.2 : 0) + (step.match ? 1 : 0));
  return cost;
}

factor_size forecast::guess_size(const solver_step& step) const {
  const matrix_survey& survey = matrix_.survey();
  const double width = survey.widest_level;
  const double row = std::max(entries_ / rows_, 5.0);
  // Longer rows make the levels thicker than a separator has to be. Along a beam the fill is a
  // band.
  const double of_separators =
      survey.growth < 0.3 ? rows_ * width * width / 12 : 130 / (row * row) * std::pow(width, 3);
  const double work = std::min(of_separators, std::pow(rows_, 3) / 6) + entries_;
  const double sides = preconditioner_of(step).needs_hermitian ? 1 : 2;
  return {sides * work, sides * 0.7 * std::sqrt(rows_ * work)};
}

}  // namespace clsolve::detail
