// Leaves solvers, and enqueued work, for the end of the process or of the plug-in to destroy.

#include "problems/problems.hpp"
#include "support/scratch_folder.hpp"

#include <clsolve/clsolve.hpp>

#include <iostream>

namespace {

const clsolve::test::scratch_folder cache;
/// Made before the driver is loaded, and so destroyed after the driver's own objects.
std::optional<clsolve::solver<float>> early;

}  // namespace

extern "C" int solve_in_static_objects() try {
  const auto ctx = clsolve::context::create_default({.cache_folder = cache.path});
  const auto a = clsolve::problems::poisson3d<float>(3);
  static clsolve::solver<float> late(ctx, a);
  early.emplace(ctx.clone(), a);
  const std::vector<float> b(27, 1);
  std::vector<float> x;
  const bool converged = early->solve(b, x).converged() && late.solve(b, x).converged();
  early->refresh(a);
  return converged ? 0 : 1;
} catch (const clsolve::error& e) {
  std::cerr << (e.code() == clsolve::error_code::no_device ? "no_device: " : "") << e.what()
            << '\n';
  return 1;
}
