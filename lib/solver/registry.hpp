#pragma once

#include <clsolve/direct.hpp>
#include <clsolve/methods.hpp>

#include "solver/device_matrix.hpp"
#include "solver/inspect.hpp"

#include <span>

// Each method and each preconditioner is one entry here. The policy, the descriptions, the command
// and the PETSc plug-in ask the entry what it is, and never go by its place in an enum.

namespace clsolve::detail {

class system_matrix;

struct preconditioner_entry {
  const char* name;
  /// As a sentence has it.
  const char* title;
  preconditioner_kind kind;
  /// Makes M^-1 in A's own order, and unless it is complete with no regard to `options.ordering`.
  operator_ref (*make)(executor&, const csr_ref& a, const preconditioner_options& options);
  /// Whether it eliminates, so that the order of the rows matters to it.
  bool is_factorization = false;
  bool is_complete = false;
  bool needs_hermitian = false;
  /// Whether it gains from a matching, which moves large entries to the diagonal.
  bool takes_matching = false;
  factorization complete_kind = factorization::lu;
  /// Whether it has multigrid in it, and so reads those options.
  bool has_levels = false;
  /// Whether it works on the nodes that consecutive unknowns make up.
  bool has_nodes = false;

  bool takes_fill() const { return is_factorization && !is_complete; }
};

enum class method_form { substitution, iterative, sparse_direct, dense };

/// What a step's inverse is made from. The matrix is dense or sparse as the method's form calls
/// for, and is already ordered and scaled unless the form is `sparse_direct`.
struct step_input {
  executor& exec;
  const solver_step& step;
  const device_matrix& matrix;
  system_matrix& system;
  preconditioner_options options;
  /// If there is one, long work asks it now and then, and throws `error_code::cancelled`.
  phase_callback progress = nullptr;
};

struct method_entry {
  const char* name;
  const char* title;
  solver_method method;
  method_form form;
  /// The iteration itself or, for the other forms, the one that refines their solution.
  krylov_method iteration;
  /// The vectors that the iteration keeps, for a restart length.
  extent (*vectors)(extent restart);
  /// Makes the inverse that the method applies: its factors, or an iteration's preconditioner.
  operator_ref (*make)(const step_input&);
  /// The products with A, and solves with the inverse, in one iteration.
  int products = 1;
  bool needs_hermitian = false;
};

std::span<const method_entry> all_methods();
std::span<const preconditioner_entry> all_preconditioners();

/// These throw for a value or a name that has no entry.
const method_entry& entry_of(solver_method method);
const preconditioner_entry& entry_of(preconditioner_kind kind, bool complete = false);
const preconditioner_entry& preconditioner_named(std::string_view name);

inline bool is_dense(solver_method method) { return entry_of(method).form == method_form::dense; }
inline bool is_sparse_direct(solver_method method) {
  return entry_of(method).form == method_form::sparse_direct;
}
inline bool is_iterative(solver_method method) {
  return entry_of(method).form == method_form::iterative;
}

/// What a sparse step is made of: a preconditioner, or for a direct method the complete factors.
inline const preconditioner_entry& preconditioner_of(const solver_step& step) {
  return entry_of(step.preconditioner, is_sparse_direct(step.method));
}

}  // namespace clsolve::detail
