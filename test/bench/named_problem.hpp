#pragma once

#include <clsolve/amg_options.hpp>
#include <clsolve/matrix_market.hpp>

#include "problems/problems.hpp"

#include <string>

namespace clsolve::bench {

/// The coordinates, near-null vectors and gradient that a problem's folder has.
inline amg_options hints_in(const std::filesystem::path& folder) {
  amg_options hints;
  for (const auto& [file, hint] : {std::pair{"near_null.mtx", &hints.near_null},
                                   {"coordinates.mtx", &hints.coordinates},
                                   {"gradient.mtx", &hints.gradient}})
    if (exists(folder / file)) *hint = read_matrix_market<double>(folder / file);
  return hints;
}

/// A system by a name that another process can take too: `poisson2d:SIDE`, `poisson3d:SIDE` or
/// `convection3d:SIDE`, with b all ones, or a folder that problems.py or applications.py wrote.
struct named_problem {
  named_problem() = default;
  explicit named_problem(const std::string& name) {
    for (const auto& [prefix, make] : {std::pair{"poisson2d:", &problems::poisson2d<double>},
                                       {"poisson3d:", &problems::poisson3d<double>},
                                       {"convection3d:", &problems::convection3d<double>}}) {
      if (!name.starts_with(prefix)) continue;
      a = make(std::stoi(name.substr(name.find(':') + 1)));
      b.assign(static_cast<std::size_t>(a.rows()), 1);
      return;
    }
    const std::filesystem::path folder(name);
    a = read_matrix_market<double>(folder / "A.mtx");
    b = read_matrix_market<double>(folder / "b.mtx").values();
    amg_options hints = hints_in(folder);
    near_null = std::move(hints.near_null);
    coordinates = std::move(hints.coordinates);
    gradient = std::move(hints.gradient);
  }

  /// Six modes are those of an elastic solid. The first shows whether each node has its three
  /// unknowns in a row.
  int block_size() const {
    if (!near_null || near_null->cols() != 6 || a.rows() % 3 != 0) return 1;
    const double* mode = near_null->values().data();
    for (std::int64_t i = 0; i < a.rows(); ++i)
      if (i % 3 != 0 && mode[i] != 0) return 1;
    return 3;
  }

  host_matrix<double> a;
  std::vector<double> b;
  std::optional<host_matrix<double>> near_null;
  std::optional<host_matrix<double>> coordinates;
  std::optional<host_matrix<double>> gradient;
};

}  // namespace clsolve::bench
