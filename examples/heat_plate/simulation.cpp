#include "simulation.hpp"

namespace heat {
namespace {

constexpr float time_step = 250;

float conductivity(material cell) { return cell == material::insulator ? 1e-3F : 1; }

/// How strongly a cell is pulled to its own temperature.
float pull(material cell) {
  return cell == material::heater || cell == material::cooler ? 0.1F : 0;
}

/// The materials change the values, but never the pattern.
clsolve::host_matrix<float> matrix_for(const std::vector<material>& cells) {
  std::vector<clsolve::triplet<float>> entries;
  const auto add = [&](std::size_t row, std::size_t col, float value) {
    entries.push_back({static_cast<std::int32_t>(row), static_cast<std::int32_t>(col), value});
  };
  const auto join = [&](std::size_t i, std::size_t j) {
    const float conductance = 2 / (1 / conductivity(cells[i]) + 1 / conductivity(cells[j]));
    add(i, i, conductance);
    add(j, j, conductance);
    add(i, j, -conductance);
    add(j, i, -conductance);
  };
  for (std::size_t i = 0; i < cells.size(); ++i) {
    add(i, i, 1 / time_step + pull(cells[i]));
    if (i % side > 0) join(i, i - 1);
    if (i >= side) join(i, i - side);
  }
  return clsolve::host_matrix<float>::sparse(side * side, side * side, entries);
}

}  // namespace

simulation::simulation(const clsolve::device& device, const std::filesystem::path& cache_folder)
    : context_(clsolve::context::create(device, {.cache_folder = cache_folder})),
      kernels_(clsolve::precompile<float>(context_,
                                          {clsolve::kernel_set::amg, clsolve::kernel_set::cg})) {}

clsolve::solver_report simulation::step(
    plate& state, std::function<bool(const clsolve::solve_progress&)> progress) {
  if (!solver_)
    solver_.emplace(context_, matrix_for(state.materials),
                    clsolve::solver_options{.preconditioner = clsolve::preconditioner_kind::amg});
  else if (state.materials != solved_for_)
    solver_->refresh(matrix_for(state.materials));
  solved_for_ = state.materials;

  std::vector<float> next = state.temperatures;
  std::vector<float> b(next.size());
  for (std::size_t i = 0; i < b.size(); ++i) {
    const material cell = state.materials[i];
    b[i] = next[i] / time_step + pull(cell) * (cell == material::heater ? hottest : coldest);
  }
  clsolve::solver_report report = solver_->solve(b, next,
                                                 {.relative_tolerance = tolerance,
                                                  .use_initial_guess = true,
                                                  .progress = std::move(progress)});
  if (report.ok()) state.temperatures = std::move(next);
  return report;
}

}  // namespace heat
