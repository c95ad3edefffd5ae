#include <clsolve/amg.hpp>
#include <clsolve/methods.hpp>

#include "multigrid/amg.hpp"
#include "multigrid/schur.hpp"

// Multigrid knows the other preconditioners only as operators, which it is given here.

namespace clsolve::detail {
namespace {

operator_ref make_ilu_smoother(executor& exec, const csr_ref& a) {
  return make_preconditioner(
      exec, "ilu", a,
      {.ordering = ordering::multicolour, .pivot_tolerance = 1e-3, .pivot_boost = 0.5});
}

}  // namespace

operator_ref make_amg(executor& exec, const csr_ref& a, const amg_options& options) {
  return make_multigrid(exec, a, options, make_ilu_smoother);
}

operator_ref make_schur(executor& exec, const csr_ref& a, const amg_options& options) {
  return make_block_diagonal(exec, a, options, {make_amg, make_jacobi});
}

amg_hierarchy hierarchy_of(const operator_ref& m) {
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): only multigrid's classes ask.
  return *m->notes().hierarchy;
}

}  // namespace clsolve::detail
