#pragma once

#include <clsolve/clsolve.hpp>

#include <cstddef>
#include <vector>

namespace heat {

enum class material { metal, insulator, heater, cooler };

constexpr std::size_t side = 192;
constexpr float coldest = 0;
constexpr float hottest = 100;
constexpr double tolerance = 1e-5;

/// A square of cells, row after row.
struct plate {
  std::vector<material> materials = std::vector(side * side, material::metal);
  std::vector<float> temperatures = std::vector(side * side, 20.0F);
};

/// Implicit time steps on one device, in `float` because every device has it. One thread at a time
/// may use it.
class simulation {
 public:
  simulation(const clsolve::device& device, const std::filesystem::path& cache_folder);

  /// Moves the temperatures on by one step, if the report is ok.
  clsolve::solver_report step(plate& state,
                              std::function<bool(const clsolve::solve_progress&)> progress);

 private:
  clsolve::context context_;
  std::future<void> kernels_;
  std::optional<clsolve::solver<float>> solver_;
  std::vector<material> solved_for_;
};

}  // namespace heat
