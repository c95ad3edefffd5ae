#pragma once

#include <clsolve/dense.hpp>
#include <clsolve/methods.hpp>

#include <string_view>

// Options by name and value, as the command, C, Python and PETSc take them. docs/options.md
// describes each.

namespace clsolve {

enum class option_form {
  text,   ///< A name, a path or a number.
  flag,   ///< `true` or `false`.
  matrix  ///< For `named_options::set_matrix`.
};

namespace detail {
struct option_summary {
  const char* name;
  const char* help;
  option_form form = option_form::text;
  bool is_for_preconditioner = false;
  std::vector<std::string> other_names = {};
};
}  // namespace detail

class option_description {
 public:
  /// Such as `max_iterations`.
  const char* name() const noexcept { return summary_.name; }
  /// One line for the user.
  const char* help() const noexcept { return summary_.help; }
  option_form form() const noexcept { return summary_.form; }
  /// Whether a preconditioner by itself, or its context, goes by it.
  bool is_for_preconditioner() const noexcept { return summary_.is_for_preconditioner; }
  /// What `set` takes for the same option.
  const std::vector<std::string>& other_names() const noexcept { return summary_.other_names; }

  /// Not part of the API.
  explicit option_description(detail::option_summary summary) : summary_(std::move(summary)) {}

 private:
  detail::option_summary summary_;
};

CLSOLVE_API std::vector<option_description> list_options();

struct named_options {
  /// These throw for an unknown name or a bad value, and the message lists what is allowed.
  CLSOLVE_API void set(std::string_view name, std::string_view value);
  CLSOLVE_API void set_matrix(std::string_view name, host_matrix<double> value);

  /// Complete factors as the preconditioner make the method `direct`. Throws if an option is set
  /// that only a preconditioner by itself takes.
  CLSOLVE_API solver_options for_solver() const;
  CLSOLVE_API preconditioner_options for_preconditioner() const;

  /// For `find_device`.
  std::string device = {};
  context_options context = {};
  solver_options solver = {};
  krylov_options solve = {};
  /// Which system a solve is for.
  clsolve::operation operation = operation::plain;
  /// The name of `solver.preconditioner`, as `make_preconditioner` takes it, if it was set.
  std::string preconditioner = {};
  std::optional<double> pivot_boost = std::nullopt;
};

/// The names that the options and the reports use.
CLSOLVE_API const char* name_of(ordering order);
CLSOLVE_API const char* name_of(solve_outcome outcome);

/// A report's figure by the name of its accessor, or NaN if it has none. Throws for an unknown
/// name.
CLSOLVE_API double figure_of(const solver_report& report, std::string_view name);

/// `factors` itself, its `transposed()` or its `adjoint()`. It may be a `solver` too.
template <class Factors>
Factors oriented(const Factors& factors, operation op) {
  if (op == operation::plain) return factors;
  return op == operation::adjoint ? factors.adjoint() : factors.transposed();
}

}  // namespace clsolve
