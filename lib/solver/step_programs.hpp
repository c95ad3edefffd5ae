#pragma once

#include <clsolve/solver.hpp>

#include "codegen/program_key.hpp"

namespace clsolve::detail {

/// The programs that a sparse step is sure to launch, about in their order. Those that depend on
/// what it finds in the matrix are left out.
std::vector<program_key> programs_for(const solver_step& step, element_type type);

}  // namespace clsolve::detail
