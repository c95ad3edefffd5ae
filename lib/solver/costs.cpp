#include "solver/costs.hpp"

#include "solver/candidates.hpp"

#include <algorithm>
#include <numbers>

namespace clsolve::detail {
namespace {

/// The host's seconds for a row and for an entry, in an ordering by minimum degree.
constexpr double ordering_row = 6e-7;
constexpr double ordering_entry = 6e-8;
/// It orders a graph of the nodes, which takes this for each entry to find.
constexpr double compressing_entry = 8e-9;
/// Multigrid on a system of equations takes this many times the iterations, even with its modes.
constexpr double of_systems = 2;
/// An iteration that does not suit the matrix is expected to take this many times as long.
constexpr double unsuited = 5;

/// The seconds of one, at a rate in millions a second, or at the `usual` one if it is not known.
double seconds_at(int rate, double usual) { return 1e-6 / (rate > 0 ? rate : usual); }

double usual_launch(bool on_cpu) { return on_cpu ? 2e-5 : 6e-6; }

}  // namespace

// Beyond a few cores a processor's memory gets no faster, and most GPUs are slow in double.
cost_model::cost_model(matrix_analysis& matrix, const solver_options& options,
                       const device_profile& p, element_type type)
    : matrix_(matrix),
      has_modes_(has_modes(options)),
      has_blocks_(options.block_size.value_or(options.multigrid.block_size.value_or(1)) > 1),
      on_cpu_(p.shape == kernel_shape::cpu),
      rows_(static_cast<double>(matrix.facts().size)),
      entries_(static_cast<double>(matrix.facts().nonzeros)),
      type_(type),
      byte_(seconds_at(p.memory_rate,
                       1e4 * (on_cpu_ ? std::min(p.compute_units, 6) : p.compute_units))),
      in_single_(
          seconds_at(p.single_rate, (on_cpu_ ? 875.0 * p.vector_bytes : 4e4) * p.compute_units)),
      in_double_(
          seconds_at(p.double_rate, (on_cpu_ ? 437.5 * p.vector_bytes : 5e3) * p.compute_units)),
      launch_(p.launch_time > 0 ? 1e-9 * p.launch_time : usual_launch(on_cpu_)),
      pass_(byte_ * (entries_ * (4 + size_of(type)) + 8 * rows_ * size_of(type))) {}

/// By Chebyshev's bound, a digit takes about ln(10) / 2 iterations for each unit in the root of the
/// condition number. Without levels, that root goes as the cells across the mesh, unless the
/// diagonal keeps unknowns from feeling each other that far.
double cost_model::hoped_iterations(const solver_step& step, double digits) const {
  const preconditioner_entry& made = preconditioner_of(step);
  const matrix_survey& survey = matrix_.survey();
  double root = made.cost.root_condition;
  // The theory of multigrid is at its best for M-matrices.
  if (made.has_levels && matrix_.facts().m_matrix_sign != 0) root *= 0.7;
  if (!made.has_levels) {
    // A level of the search may be several unknowns thick.
    const double across =
        std::max(rows_ / survey.widest_level, std::pow(rows_, 1 - std::max(survey.growth, 0.5)));
    root *= std::max(std::min(across / 2, std::sqrt(2 / survey.mass)), 2.0) *
            (survey.constraints > 0 ? unsuited : 1);
    root *=
        (step.ordering == ordering::multicolour ? 1.5 : 1) / std::sqrt(1 + std::min(step.fill, 4));
  }
  const bool is_scalar_diffusion =
      survey.diffusive && survey.constraints == 0 && !survey.has_nodes() && !has_blocks_;
  if (!is_scalar_diffusion) root *= gains_from_modes(step) ? of_systems : unsuited;
  return root * digits * std::numbers::ln10 / 2 / std::sqrt(entry_of(step.method).products);
}

bool cost_model::gains_from_modes(const solver_step& step) const {
  return step.preconditioner == preconditioner_kind::amg && has_modes_ && !matrix_.survey().locks;
}

/// A GPU solves a triangle level by level.
double cost_model::launches_in_triangles(const solver_step& step) const {
  if (!preconditioner_of(step).is_factorization) return 0;
  if (on_cpu_) return 2;
  return step.ordering == ordering::multicolour ? 2 * entries_ / rows_
                                                : 6 * rows_ / matrix_.survey().widest_level;
}

step_cost cost_model::of_iteration(const solver_step& step, double iterations, double work) const {
  const preconditioner_cost& made = preconditioner_of(step).cost;
  // Each level of fill reaches one step further, which in a network multiplies a row.
  const double row = entries_ / rows_;
  const double levels = std::min(step.fill, 8);
  const double growth =
      std::clamp(matrix_.survey().is_mesh()
                     ? std::pow(1 + levels, std::min(std::log(row) / std::log(3.0), 3.0))
                     : std::pow(row, levels),
                 1.0, std::max(rows_ / row, 1.0));
  const double passes = 1.5 + (work > 0 ? work / entries_ : made.apply * growth);
  const double launches = 8 + made.launches + launches_in_triangles(step);
  // An incomplete factorization compares each row with those in it. The registry is for stencils.
  const double compared = preconditioner_of(step).is_factorization ? std::max(row / 7, 1.0) : 1;
  step_cost cost{
      .analysis = step.match ? 2 * ordering_entry * entries_ : 0,
      .set_up = made.set_up * (pass_ * compared * growth * growth + 5 * launch_),
      .iteration = entry_of(step.method).products * (passes * pass_ + launches * launch_)};
  // The probe takes about half a solve, and the verdict on each x a few passes.
  cost.set_up += iterations / 2 * cost.iteration;
  cost.solve = (iterations + 1) * cost.iteration + 8 * pass_ + 40 * launch_;
  return cost;
}

step_cost cost_model::of_factors(const solver_step& step, factor_size size, bool ordered) const {
  const element_type stored = step.in_single ? single_type(type_) : type_;
  const double bytes = byte_ * size_of(stored) * size.entries;
  const double multiply_add =
      (is_double(stored) ? in_double_ : in_single_) * (is_complex(stored) ? 4 : 1);
  // A triangle that stands for both is read twice.
  const double sweeps = preconditioner_of(step).needs_hermitian ? 2 : 1;
  step_cost cost{.set_up = size.multiply_adds * multiply_add +
                           12.5 * (bytes + byte_ * size_of(type_) * size.entries) + 50 * launch_,
                 .solve = 2.5 * sweeps * bytes + 20 * pass_ + 60 * launch_};
  cost.iteration = 1.25 * sweeps * bytes + 4 * pass_ + 20 * launch_;
  // A round gains about three digits, of which the probe needs five and x sixteen.
  if (step.in_single) {
    cost.set_up += cost.iteration;
    cost.solve += 3 * cost.iteration + 2.5 * sweeps * bytes;
  }
  if (is_dense(step.method)) return cost;
  // A GPU waits for the pivots on a path through the tree.
  if (!on_cpu_) cost.set_up += 3e-6 * std::cbrt(size.multiply_adds);
  const double node = matrix_.survey().node_size;
  const double ordering = (ordering_row * rows_ + ordering_entry * entries_ / node) / node +
                          compressing_entry * entries_ * (1 - 1 / node);
  const bool dissects = size.multiply_adds > 5000 * entries_;
  cost.analysis = ordering * (ordered ? 0.25 : 1 + (dissects ? 1.2 : 0) + (step.match ? 1 : 0));
  return cost;
}

/// Nested dissection's work goes as the cube of the largest separator (George).
factor_size cost_model::guess_size(const solver_step& step) const {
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
