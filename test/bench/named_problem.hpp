#pragma once

#include <clsolve/matrix_market.hpp>

#include "problems/problems.hpp"

#include <string>

namespace clsolve::bench {

/// A system by a name that another process can take too: `poisson2d:SIDE`, `poisson3d:SIDE` or
/// `convection3d:SIDE`, with b all ones, or a folder that problems.py wrote.
struct named_problem {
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
    if (exists(folder / "near_null.mtx"))
      near_null = read_matrix_market<double>(folder / "near_null.mtx");
  }

  /// Six modes are those of an elastic solid.
  int block_size() const { return near_null && near_null->cols() == 6 ? 3 : 1; }

  host_matrix<double> a;
  std::vector<double> b;
  std::optional<host_matrix<double>> near_null;
};

}  // namespace clsolve::bench
