#pragma once

#include <clsolve/sparse_batch.hpp>

#include "adapters/named/direct.hpp"

namespace clsolve::adapters {

/// `name` is "lu", "cholesky", "ldl", "cg" or "bicgstab".
template <class T>
sparse_batch<T> batch_named(const context& ctx, std::string_view name,
                            const host_matrix<T>& typical, const named_options& given) {
  if (given.operation != operation::plain) refuse("a batch does not solve with the transpose");
  sparse_batch_options options{.relative_tolerance = given.solve.relative_tolerance,
                               .max_iterations = given.solve.max_iterations,
                               .memory_limit = given.solver.memory_limit};
  if (name == "cg" || name == "bicgstab") {
    options.method = name == "cg" ? batch_method::cg : batch_method::bicgstab;
  } else if (name == "lu" || name == "cholesky" || name == "ldl") {
    const direct_options complete = choices_for(name, typical, {}).front();
    options.kind = complete.kind;
    options.mirror = complete.mirror;
  } else {
    refuse("a batch's method is lu, cholesky, ldl, cg or bicgstab, not \"{}\"", name);
  }
  if (given.preconditioner == "jacobi") {
    options.preconditioner = batch_preconditioner::jacobi;
  } else if (given.preconditioner == "ilu" || (given.preconditioner == "ic" && name == "cg")) {
    options.preconditioner = batch_preconditioner::ilu;
  } else if (!given.preconditioner.empty()) {
    refuse("a batch's preconditioner is jacobi or ilu, not \"{}\"", given.preconditioner);
  }
  return {ctx, typical, options};
}

}  // namespace clsolve::adapters
