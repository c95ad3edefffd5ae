#pragma once

#include <clsolve/context.hpp>

#include <functional>
#include <optional>

namespace clsolve::command {

/// Runs a fixed problem on a context, and gives the seconds that it took, or nothing if the result
/// is wrong.
using workload = std::function<std::optional<double>(const context&)>;

/// LU of order `n`, and a solve for as many right-hand sides.
workload dense_workload(element_type type, std::int32_t n);
/// ILU0 on a cube with this side, and a few iterations of BiCGStab.
workload sparse_workload(element_type type, std::int32_t side);

}  // namespace clsolve::command
