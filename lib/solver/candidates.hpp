#pragma once

#include "methods/registry.hpp"
#include "solver/inspect.hpp"

namespace clsolve::detail {

/// A step, and when it is worth taking.
struct candidate {
  solver_step step;
  /// It is passed over if its complete factorization would need more multiplications.
  std::optional<double> most_work = std::nullopt;
};

/// The first of the user's choices that needs a Hermitian matrix, as a sentence names it.
std::optional<std::string_view> choice_needing_hermitian(const solver_options& o);

/// Throws if the options ask for what cannot suit the matrix.
void check_choices(const matrix_facts& facts, const solver_options& options);

/// As in `solver_report`, for a matrix of this type.
std::vector<std::string> unused_options(const solver_options& options,
                                        const krylov_options& of_solve, const attempt_summary& last,
                                        element_type type);

bool leaves_all_choices(const solver_options& options);
/// Whether multigrid has near-null vectors from the caller, or coordinates to make them from.
inline bool has_modes(const solver_options& options) {
  return options.multigrid.near_null || options.multigrid.coordinates;
}

/// The steps that could solve the system, for options that have been checked. Those of one form are
/// in order of preference. With `colours_first`, the first iteration with triangles also comes in
/// multicolour order, before the matrix's own.
std::vector<candidate> candidates_for(matrix_analysis& matrix, const solver_options& options,
                                      bool colours_first = false);

constexpr double work_of_dense_lu(extent size) {
  const auto n = static_cast<double>(size);
  return n * n * n / 3;
}
/// Whether a step's copy of the matrix, if it makes one, counts as scaled. A multicolour order
/// stands in for the matrix's own, and so changes nothing else.
inline bool is_scaled(const solver_step& step) {
  return step.match || step.ordering != ordering::multicolour;
}
/// Whether it is in single precision by the solver's own choice, and so gives way to double at the
/// first sign of trouble.
inline bool is_on_trial(const solver_step& step, const solver_options& options) {
  return step.in_single && !options.single_precision.has_value();
}
inline solver_step in_full_precision(solver_step step) {
  step.in_single = false;
  return step;
}
bool operator==(const solver_step& a, const solver_step& b);

}  // namespace clsolve::detail
