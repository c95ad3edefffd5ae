#include "solver/step_programs.hpp"

#include "codegen/accuracy_families.hpp"
#include "codegen/multigrid_families.hpp"
#include "codegen/sparse_families.hpp"
#include "direct/front_factors.hpp"
#include "methods/registry.hpp"

namespace clsolve::detail {

std::vector<program_key> programs_for(const solver_step& step, element_type type) {
  constexpr element_type no_values = element_type::float32;
  std::vector<program_key> keys;
  if (is_sparse_direct(step.method)) {
    keys = programs_of_fronts(type, step.in_single ? single_type(type) : type);
  } else if (!is_iterative(step.method)) {
    return {};
  } else {
    if (preconditioner_of(step).has_levels)
      keys = {{families::patterns, no_values},
              {families::multigrid, type},
              {families::aggregates, no_values},
              {families::sort_rows, no_values},
              {families::spgemm, type}};
    keys.insert(keys.end(), {{*entry_of(step.method).kernels, type}, {families::spmv, type}});
  }
  keys.emplace_back(families::sparse_residual, type);
  return keys;
}

}  // namespace clsolve::detail
