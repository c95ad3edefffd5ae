#include <clsolve/amg.hpp>
#include <clsolve/detail/distributed.hpp>

#include "methods/registry.hpp"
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

amg_options multigrid_options(const preconditioner_options& given) {
  amg_options options = given.multigrid;
  if (given.block_size) options.block_size = given.block_size;
  if (given.memory_limit) options.memory_limit = given.memory_limit;
  options.single_precision = given.single_precision.value_or(options.single_precision);
  return options;
}

operator_ref make_distributed_amg(const operator_ref& a, const preconditioner_options& options,
                                  bool may_refresh) {
  amg_options own = multigrid_options(options);
  own.block_size = static_cast<int>(a->ghosts().width());
  return make_multigrid(*a->owner(), std::get<bsr_ref>(a->stored()).blocks, own, nullptr,
                        a->ghosts(), may_refresh);
}

operator_ref make_schur(executor& exec, const csr_ref& a, const amg_options& options) {
  return make_block_diagonal(exec, a, options, {make_amg, make_jacobi});
}

amg_hierarchy hierarchy_of(const operator_ref& m) {
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): only multigrid's classes ask.
  return *m->notes().hierarchy;
}

}  // namespace clsolve::detail
