#pragma once

#include <clsolve/solver.hpp>

// Methods and preconditioners by name, for a program that chooses them at run time. Later releases
// may add to both lists.

namespace clsolve {

class method_description {
 public:
  /// Such as `bicgstab`.
  const char* name() const noexcept { return name_; }
  /// As a sentence has it, such as `BiCGStab`.
  const char* title() const noexcept { return title_; }
  solver_method method() const noexcept { return method_; }
  /// Whether it takes a preconditioner, an initial guess and a limit on iterations.
  bool is_iterative() const noexcept { return iterative_; }
  /// Whether it stores every entry of the matrix.
  bool is_dense() const noexcept { return dense_; }
  bool needs_hermitian() const noexcept { return hermitian_; }

  /// Not part of the API.
  method_description(const char* name, const char* title, solver_method method, bool iterative,
                     bool dense, bool hermitian)
      : name_(name),
        title_(title),
        method_(method),
        iterative_(iterative),
        dense_(dense),
        hermitian_(hermitian) {}

 private:
  const char* name_;
  const char* title_;
  solver_method method_;
  bool iterative_;
  bool dense_;
  bool hermitian_;
};

class preconditioner_description {
 public:
  /// Such as `ilu`.
  const char* name() const noexcept { return name_; }
  /// As a sentence has it, such as `ILU`.
  const char* title() const noexcept { return title_; }
  /// For `solver_options`, where a complete factorization goes with `solver_method::direct`.
  preconditioner_kind kind() const noexcept { return kind_; }
  /// Whether M is A itself, so that applying it solves the system.
  bool is_complete() const noexcept { return complete_; }
  bool takes_fill() const noexcept { return takes_fill_; }
  bool needs_hermitian() const noexcept { return hermitian_; }

  /// Not part of the API.
  preconditioner_description(const char* name, const char* title, preconditioner_kind kind,
                             bool complete, bool takes_fill, bool hermitian)
      : name_(name),
        title_(title),
        kind_(kind),
        complete_(complete),
        takes_fill_(takes_fill),
        hermitian_(hermitian) {}

 private:
  const char* name_;
  const char* title_;
  preconditioner_kind kind_;
  bool complete_;
  bool takes_fill_;
  bool hermitian_;
};

CLSOLVE_API std::vector<method_description> list_methods();
CLSOLVE_API std::vector<preconditioner_description> list_preconditioners();
/// Throws if there is none of that name, and the message lists them.
CLSOLVE_API preconditioner_description find_preconditioner(std::string_view name);

/// Each preconditioner ignores the options that it has no use for.
struct preconditioner_options {
  /// The levels of fill of an incomplete factorization.
  int fill = 0;
  /// Of a factorization's rows and columns. By default a complete one chooses, and the others keep
  /// the natural order.
  std::optional<clsolve::ordering> ordering = std::nullopt;
  /// These three are as in `ilu_options`.
  std::optional<std::int64_t> memory_limit = std::nullopt;
  double pivot_tolerance = 0;
  double pivot_boost = 0;
  /// As in `ic_options`. Only an incomplete factorization raises it.
  double shift = 0;
  /// For the block preconditioners, and in place of `multigrid`'s own. By default it is found.
  std::optional<int> block_size = std::nullopt;
  /// As in `ilu_options` and `amg_options`, whose defaults hold unless it is given.
  std::optional<bool> single_precision = std::nullopt;
  /// For `amg` and `schur`.
  amg_options multigrid = {};
};

namespace detail {
CLSOLVE_API operator_ref make_preconditioner(executor& exec, std::string_view name,
                                             const csr_ref& a,
                                             const preconditioner_options& options);
}

/// `name` is one of `list_preconditioners()`: `none`, `jacobi`, `ilu`, `ic`, `lu`, `cholesky`,
/// `ldl`, `amg`, `schur`, `block-jacobi`, `block-ilu` or `block-ic`. For any other it throws, and
/// the message lists them. `lu` and `ldl` neither match nor refine; for that, use a `solver` or
/// `direct_factors`. `ic`, `block-ic`, `cholesky` and `ldl` read only A's lower triangle, whatever
/// the ordering. With a block size of 1, the block preconditioners are the scalar ones.
template <class T>
any_preconditioner<detail::value_t<T>> make_preconditioner(
    const context& ctx, std::string_view name, const csr_view<T>& a,
    const preconditioner_options& options = {}) {
  return any_preconditioner<detail::value_t<T>>(
      detail::make_preconditioner(ctx.executor(), name, a.ref(), options));
}
template <class T>
any_preconditioner<T> make_preconditioner(const context& ctx, std::string_view name,
                                          const csr_matrix<T>& a,
                                          const preconditioner_options& options = {}) {
  return clsolve::make_preconditioner(ctx, name, a.view(), options);
}

}  // namespace clsolve
