#include "solver/step_inverse.hpp"

#include "operator/matrices.hpp"
#include "solver/ladder.hpp"
#include "solver/memory.hpp"
#include "solver/new_values.hpp"
#include "solver/registry.hpp"

namespace clsolve::detail {
namespace {

/// Small pivots are boosted only in a scaled matrix, where the entries have a common size. Complete
/// factors raise those that are zero to rounding. Incomplete factors are inexact anyway, and a
/// large boost keeps them stable.
preconditioner_options options_for(const solver_step& step, element_type type, bool scaled,
                                   extent bytes, const solver_options& chosen) {
  constexpr double incomplete_boost = 0.1;
  preconditioner_options options{.fill = step.fill,
                                 .memory_limit = bytes,
                                 .block_size = chosen.block_size,
                                 .single_precision = chosen.single_precision};
  if (preconditioner_of(step).has_levels) options.multigrid = chosen.multigrid;
  const bool complete = preconditioner_of(step).is_complete;
  if (complete ? step.preconditioner == preconditioner_kind::ic : !scaled) return options;
  options.pivot_tolerance = std::pow(epsilon_of(type), complete ? 1 : 0.4);
  options.pivot_boost = complete ? options.pivot_tolerance : incomplete_boost;
  return options;
}

}  // namespace

step_inverse::step_inverse(executor& exec, system_matrix& a, const solver_step& step,
                           const solver_options& chosen, extent bytes,
                           const phase_callback& progress)
    : exec_(exec), a_(a), step_(step) {
  if (is_dense(step.method)) {
    factor_dense(bytes);
  } else if (is_iterative(step.method) && step.preconditioner == preconditioner_kind::none) {
    of_factored_ = identity_operator(a.facts().size);
  } else {
    factor_sparse(chosen, bytes, progress);
  }
  of_system_ = of_factored_;
  if (preparation_)
    of_system_ =
        unprepared(exec, a.type(), of_factored_, maps_.emplace(exec, a.type(), *preparation_));
}

operator_ref step_inverse::in_complement() const {
  const null_space* null = a_.null_vectors();
  // Multigrid takes out a constant itself.
  if (null == nullptr || (preconditioner_of(step_).has_levels && null->is_one_constant()))
    return of_system_;
  return null->around(of_system_);
}

void step_inverse::factor_dense(extent bytes) {
  spend(bytes, bytes_for_dense_factors(a_.type(), a_.facts().size), "a dense factorization");
  if (step_.match) preparation_ = a_.matching();
  upload_copy();
  of_factored_ = entry_of(step_.method).make({exec_, step_, factored(), a_, {}});
}

void step_inverse::factor_sparse(const solver_options& chosen, extent bytes,
                                 const phase_callback& progress) {
  const element_type type = a_.type();
  if (preconditioner_of(step_).has_levels)
    bytes = spend(bytes, bytes_for_coarsening(type, a_.facts()), "the set-up of multigrid");
  preparation_ = a_.preparation_for(step_);
  if (preparation_) {
    const extent matrix = a_.is_dense()
                              ? a_.facts().nonzeros * (size_of(element_type::int32) + size_of(type))
                              : a_.bytes();
    bytes = spend(bytes, matrix + bytes_for_maps(type, a_.facts().size), "the reordered matrix");
    upload_copy();
  }
  of_factored_ =
      entry_of(step_.method)
          .make({exec_, step_, factored(), a_,
                 options_for(step_, type, is_prepared() && is_scaled(step_), bytes, chosen),
                 progress});
}

void step_inverse::upload_copy() {
  std::optional<any_host_matrix> made;
  if (preparation_) made = prepared(a_.host(), *preparation_);
  if (is_dense(step_.method) && (made || !a_.is_dense()))
    made = std::visit([](const auto& m) { return any_host_matrix(m.to_dense()); },
                      made ? *made : a_.host());
  const any_host_matrix& source = made ? *made : a_.host();
  if (copy_) return copy_->write(exec_, source);
  copy_.emplace(exec_, source);
}

void step_inverse::refresh() {
  if (maps_ && a_.is_only_on_device() && !is_dense(step_.method)) {
    prepare_values(exec_, a_.on_device().csr(), *maps_, factored().csr());
  } else if (copy_) {
    upload_copy();
  }
  of_factored_->refactor(factored().values());
}

std::optional<std::string> step_inverse::fault() const {
  // Partial pivoting moves the rows again, so a dense pivot is known only by its step.
  const auto [fault, row] = (is_dense(step_.method) ? of_factored_ : of_system_)->first_fault();
  if (fault == pivot_fault::none) return std::nullopt;
  return describe(fault, row + first_index(a_.numbering()));
}

}  // namespace clsolve::detail
