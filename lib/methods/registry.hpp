#pragma once

#include <clsolve/direct.hpp>
#include <clsolve/methods.hpp>

#include "core/numbers.hpp"

#include <span>

// Each method and each preconditioner is one entry here. The policy, the descriptions, the command
// and the PETSc plug-in ask the entry what it is, and never go by its place in an enum.

namespace clsolve::detail {

struct family;

/// What a preconditioner is expected to take, before it has been made and watched.
struct preconditioner_cost {
  /// In passes over the matrix.
  double set_up = 0;
  double apply = 0;
  /// Of one application, apart from those of triangles.
  double launches = 0;
  /// The square root of the condition number that it leaves on diffusion: with levels that number
  /// itself, and otherwise its share of the matrix's own.
  double root_condition = 1;
};

struct preconditioner_entry {
  const char* name;
  /// As a sentence has it.
  const char* title;
  preconditioner_kind kind;
  /// Makes M^-1 in A's own order, and unless it is complete with no regard to `options.ordering`.
  operator_ref (*make)(executor&, const csr_ref& a, const preconditioner_options& options);
  preconditioner_cost cost = {};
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
  bool takes_single_precision() const { return is_factorization || has_levels; }
};

enum class method_form { substitution, iterative, sparse_direct, dense };

struct method_entry {
  const char* name;
  const char* title;
  solver_method method;
  method_form form;
  /// Only for the iterative form.
  krylov_method iteration;
  const family* kernels;
  /// The vectors that it keeps, for a restart length.
  extent (*vectors)(extent restart);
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

/// With those of the general options that are given in place of its own.
amg_options multigrid_options(const preconditioner_options& given);

/// What a sparse step is made of: a preconditioner, or for a direct method the complete factors.
inline const preconditioner_entry& preconditioner_of(const solver_step& step) {
  return entry_of(step.preconditioner, is_sparse_direct(step.method));
}

}  // namespace clsolve::detail
