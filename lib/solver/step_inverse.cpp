#include "solver/step_inverse.hpp"

#include "blas/copy.hpp"
#include "direct/dense_factors.hpp"
#include "methods/memory.hpp"
#include "methods/registry.hpp"
#include "operator/matrices.hpp"
#include "precond/factors.hpp"
#include "solver/candidates.hpp"
#include "solver/new_values.hpp"

namespace clsolve::detail {
namespace {

/// Small pivots are boosted only in a scaled matrix, where the entries have a common size. The
/// factors are inexact anyway, and a large boost keeps them stable.
preconditioner_options options_for(const solver_step& step, element_type type, bool scaled,
                                   extent bytes, const solver_options& chosen) {
  preconditioner_options options{.fill = step.fill,
                                 .memory_limit = bytes,
                                 .block_size = chosen.block_size,
                                 .single_precision = chosen.single_precision};
  if (preconditioner_of(step).has_levels) options.multigrid = chosen.multigrid;
  if (!scaled) return options;
  options.pivot_tolerance = std::pow(epsilon_of(type), 0.4);
  options.pivot_boost = 0.1;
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

const operator_ref& step_inverse::of_transpose() {
  if (of_transpose_) return of_transpose_;
  // A cycle is its own transpose or has none, so the transposed matrix gets levels of its own.
  if (of_levels_ && !a_.facts().hermitian) {
    preconditioner_options options = *of_levels_;
    options.memory_limit =
        spend(options.memory_limit.value_or(0), of_system_->bytes(), "the levels");
    std::optional<any_host_matrix> sparse;
    const device_matrix& transpose =
        a_.is_dense() ? sparse_transpose_.emplace(
                            device_matrix(exec_, a_.sparse_host(sparse)).transposed(exec_))
                      : a_.transpose_on_device();
    return of_transpose_ = preconditioner_of(step_).make(exec_, transpose.csr(), options);
  }
  return of_transpose_ = of_system_->transposed();
}

void step_inverse::factor_dense(extent bytes) {
  spend(bytes, bytes_for_dense_factors(a_.type(), a_.facts().size), "a dense factorization");
  if (step_.match) preparation_ = a_.matching();
  make_copy();
  of_factored_ = std::make_shared<dense_factors>(
      exec_, factored().values(),
      step_.method == solver_method::lu ? dense_factorization::lu : dense_factorization::cholesky);
  of_factored_->refactor(factored().values());
}

void step_inverse::factor_sparse(const solver_options& chosen, extent bytes,
                                 const phase_callback& progress) {
  const element_type type = a_.type();
  if (preconditioner_of(step_).has_levels)
    bytes = spend(bytes, bytes_for_coarsening(type, a_.facts().size, a_.facts().nonzeros),
                  "the set-up of multigrid");
  preparation_ = a_.preparation_for(step_);
  if (preparation_) {
    const extent matrix = a_.is_dense()
                              ? a_.facts().nonzeros * (size_of(element_type::int32) + size_of(type))
                              : a_.bytes();
    bytes = spend(bytes, matrix + bytes_for_maps(type, a_.facts().size), "the reordered matrix");
    make_copy();
  }
  const csr_ref a = factored().csr();
  if (is_sparse_direct(step_.method)) {
    of_factored_ = make_fronts(chosen, bytes, progress);
  } else if (is_iterative(step_.method)) {
    const bool scaled = preparation_ && is_scaled(step_);
    preconditioner_options options = options_for(step_, type, scaled, bytes, chosen);
    of_factored_ = preconditioner_of(step_).make(exec_, a, options);
    if (preconditioner_of(step_).has_levels) of_levels_ = std::move(options);
  } else {
    spend(bytes, factor_bytes(type, a.rows, a.entries), "the triangle");
    of_factored_ = make_triangular_factor(exec_, a, {.upper = !a_.facts().lower_triangular});
  }
}

operator_ref step_inverse::make_fronts(const solver_options& chosen, extent bytes,
                                       const phase_callback& progress) {
  // The callback belongs to this solve, so later plans do not keep it.
  const direct_options lasting = a_.options_of(step_, {.pivot_tolerance = chosen.pivot_tolerance,
                                                       .memory_limit = bytes,
                                                       .pivot_threshold = chosen.pivot_threshold});
  direct_options first = lasting;
  first.progress = progress;
  front_plan plan = a_.plan_for(step_, first);
  pivot_rule rule = pivot_rule_for(lasting, plan.outline.stored);
  // A smaller pivot would have hardly two correct digits, which makes refinement too slow.
  if (is_on_trial(step_, chosen))
    rule = {100 * epsilon_of(plan.outline.stored), 0, rule.threshold, 0, true};
  const auto inverse = std::make_shared<front_inverse>(
      exec_, std::make_shared<front_factors>(exec_, std::move(plan), rule),
      std::make_shared<replanning>(replanning{.matrix = factored().csr(),
                                              .options = lasting,
                                              .tries_unstable = !chosen.pivot_threshold}));
  inverse->factor_first(progress);
  return inverse;
}

void step_inverse::make_copy() {
  if (!preparation_ && a_.is_dense()) {
    const matrix_ref& values = a_.on_device().values();
    return copy_ ? lacpy(exec_, values, copy_->values()) : void(copy_.emplace(exec_, values));
  }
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
  if (of_levels_) of_transpose_.reset();
  if (maps_ && a_.is_only_on_device() && !is_dense(step_.method)) {
    prepare_values(exec_, a_.on_device().csr(), *maps_, factored().csr());
  } else if (copy_) {
    make_copy();
  }
  of_factored_->refactor(factored().values());
}

bool step_inverse::find_other_pivots(const phase_callback& progress) {
  return is_sparse_direct(step_.method) &&
         dynamic_cast<front_inverse&>(*of_factored_).find_other_pivots(progress);
}

std::optional<std::string> step_inverse::fault() const {
  // Partial pivoting moves the rows again, so a dense pivot is known only by its step.
  const auto [fault, row] = (is_dense(step_.method) ? of_factored_ : of_system_)->first_fault();
  if (fault == pivot_fault::none || fault == pivot_fault::unstable_pivot) return std::nullopt;
  if (is_sparse_direct(step_.method) && fronts().rule().gives_up)
    return fault == pivot_fault::not_positive
               ? "a pivot is not positive, or is too small for single precision"
               : "a pivot is too small for single precision";
  return describe(fault, row + first_index(a_.numbering()));
}

}  // namespace clsolve::detail
