#pragma once

#include <clsolve/amg_options.hpp>
#include <clsolve/krylov.hpp>
#include <clsolve/prepare.hpp>

namespace clsolve {

enum class solver_method {
  triangular,  ///< Substitution.
  cg,
  bicgstab,
  gmres,
  direct,    ///< A complete sparse Cholesky, LDL^T or LU factorization.
  cholesky,  ///< Dense.
  lu,        ///< Dense, with partial pivoting.
  minres
};
enum class preconditioner_kind {
  none,
  jacobi,
  ilu,
  ic,
  ldl,
  amg,
  schur,
  block_jacobi,
  block_ilu,
  block_ic
};

/// A choice that is given is kept to. The solver makes the others, and its reports name any option
/// that the method had no use for.
struct solver_options {
  std::optional<solver_method> method = std::nullopt;
  /// For `direct`, `ilu` means LU and `ic` Cholesky. `ldl` goes only with `direct`.
  std::optional<preconditioner_kind> preconditioner = std::nullopt;
  /// The levels of fill of `ilu` and `ic`.
  std::optional<int> fill = std::nullopt;
  std::optional<clsolve::ordering> ordering = std::nullopt;
  /// Whether `ilu`, `ldl` and `jacobi` get their pivots from `match_diagonal`.
  std::optional<bool> match = std::nullopt;
  /// The bytes of device memory that the solver may use. By default, all that the device has.
  std::optional<std::int64_t> memory_limit = std::nullopt;
  /// What messages count rows and columns from.
  index_base numbering = index_base::zero;
  /// These three are as in `preconditioner_options`. The block size, the coordinates and the
  /// near-null vectors are hints, which make multigrid quicker and so more likely to be chosen.
  /// `single_precision` is for complete sparse factors too.
  std::optional<int> block_size = std::nullopt;
  std::optional<bool> single_precision = std::nullopt;
  amg_options multigrid = {};
  /// Up to 64 independent columns that A annihilates. By default the solver looks for a constant on
  /// each connected part; a matrix with no columns stops that.
  std::optional<host_matrix<double>> null_space = std::nullopt;
  /// Whether the solver probes its factors or preconditioner, once for each set of values. Without
  /// that it trusts them, and reports no `forward_error`.
  bool estimate_error = true;
  /// Lets a solver in double precision run on a device that has none. It then keeps A, x and the
  /// residual as pairs of floats, and takes b and x only from the host.
  bool emulate_double = false;
  /// These two are as in `direct_options`.
  std::optional<double> pivot_tolerance = std::nullopt;
  std::optional<double> pivot_threshold = std::nullopt;
  /// Whether a sequence may start from earlier solutions, and keep a preconditioner or factors of
  /// earlier values, where that saves time. The verdict is the same, but the last digits of x then
  /// depend on what was solved before.
  bool reuse = true;
};

namespace detail {

/// One way of solving a system.
struct solver_step {
  solver_method method = solver_method::bicgstab;
  preconditioner_kind preconditioner = preconditioner_kind::none;
  int fill = 0;
  clsolve::ordering ordering = ordering::natural;
  bool match = false;
  /// For a sparse factorization: whether the analysis chooses the ordering.
  bool any_ordering = false;
  /// Whether complete factors of a matrix in double precision are kept in single.
  bool in_single = false;
};

struct attempt_summary {
  solver_step step;
  std::string reason;
  std::int64_t iterations = 0;
  double seconds = 0;
  double setup_seconds = 0;
  std::optional<double> shift = std::nullopt;
  std::optional<amg_hierarchy> hierarchy = std::nullopt;
  std::string rationale = {};
  std::int64_t checking_iterations = 0;
};

/// Which of A, its transpose, its conjugate and its adjoint a solver stands for.
struct orientation {
  bool transposed = false;
  bool conjugated = false;
};

}  // namespace detail

/// One method that a solver tried.
class solver_attempt {
 public:
  solver_method method() const noexcept { return summary_.step.method; }
  preconditioner_kind preconditioner() const noexcept { return summary_.step.preconditioner; }
  int fill() const noexcept { return summary_.step.fill; }
  clsolve::ordering ordering() const noexcept { return summary_.step.ordering; }
  bool matched() const noexcept { return summary_.step.match; }
  /// All of those in a few words, such as "GMRES with ILU(2), matched, in Cuthill-McKee order".
  CLSOLVE_API std::string description() const;

  /// Why it was chosen.
  const std::string& rationale() const noexcept { return summary_.rationale; }
  /// Why it was left, or empty if it solved the system.
  const std::string& reason() const noexcept { return summary_.reason; }
  std::int64_t iterations() const noexcept { return summary_.iterations; }
  /// Those that went on checking the error, which `iterations` leaves out.
  std::int64_t checking_iterations() const noexcept { return summary_.checking_iterations; }
  /// With its set-up, but without the time that went on compiling kernels.
  double seconds() const noexcept { return summary_.seconds; }
  /// The part of those that went on orderings and factors.
  double setup_seconds() const noexcept { return summary_.setup_seconds; }
  /// As `ic::shift`, if the preconditioner was an incomplete Cholesky factorization.
  std::optional<double> shift() const noexcept { return summary_.shift; }
  /// The levels, if the preconditioner had multigrid in it.
  const std::optional<amg_hierarchy>& hierarchy() const noexcept { return summary_.hierarchy; }

  /// Not part of the API.
  explicit solver_attempt(detail::attempt_summary summary) : summary_(std::move(summary)) {}
  const detail::attempt_summary& summary() const noexcept { return summary_; }

 private:
  detail::attempt_summary summary_;
};

/// How a `solver`'s solve ended. The iterations are those of all its attempts.
class [[nodiscard]] solver_report : public solve_report {
 public:
  /// In order. If the solve is `ok()`, the last is the one that did it. There are none if b
  /// is zero, or if the guess passes the plain test and no more is asked.
  const std::vector<solver_attempt>& attempts() const noexcept { return attempts_; }
  /// The estimate of a dense factorization, if the last attempt made one.
  std::optional<double> reciprocal_condition() const noexcept { return reciprocal_condition_; }
  /// For an M-matrix: a bound on what `forward_error` estimates, which has been proven.
  std::optional<double> error_bound() const noexcept { return summary().error_bound; }
  /// The options, by their names in `list_options`, that were set but had no effect on the last
  /// method.
  const std::vector<std::string>& unused_options() const noexcept {
    return summary().unused_options;
  }
  /// If A^H has the known null vectors too, or the solve found one of its own: the norm of the part
  /// of b along them, which no x can reach, over that of b.
  std::optional<double> inconsistency() const noexcept { return summary().inconsistency; }
  /// How long the call waited for kernels to be compiled or loaded. With several columns, the first
  /// one's report has it all.
  double compile_seconds() const noexcept { return compile_seconds_; }

  /// Not part of the API.
  void set_compile_seconds(double seconds) noexcept { compile_seconds_ = seconds; }
  solver_report(const detail::solve_summary& summary, std::vector<solver_attempt> attempts,
                std::optional<double> reciprocal_condition)
      : solve_report(summary),
        attempts_(std::move(attempts)),
        reciprocal_condition_(reciprocal_condition) {}

 private:
  std::vector<solver_attempt> attempts_;
  std::optional<double> reciprocal_condition_;
  double compile_seconds_ = 0;
};

namespace detail {

class automatic_solver;

CLSOLVE_API std::shared_ptr<automatic_solver> make_solver(const context& ctx, any_host_matrix a,
                                                          const solver_options& options);
CLSOLVE_API std::shared_ptr<automatic_solver> make_solver(const context& ctx, const any_arrays& a,
                                                          const solver_options& options);
CLSOLVE_API std::shared_ptr<automatic_solver> make_solver(const context& ctx, const csr_ref& a,
                                                          const solver_options& options);
CLSOLVE_API std::shared_ptr<automatic_solver> make_solver(const context& ctx, const matrix_ref& a,
                                                          const solver_options& options);
CLSOLVE_API std::int64_t order_of(const automatic_solver& solver);
CLSOLVE_API const any_host_matrix& matrix_of(const automatic_solver& solver);
CLSOLVE_API void refresh(automatic_solver& solver, any_host_matrix a);
CLSOLVE_API void refresh_on_device(automatic_solver& solver, const csr_ref& a);
CLSOLVE_API void refresh_on_device(automatic_solver& solver, const matrix_ref& a);
CLSOLVE_API void refresh_values(automatic_solver& solver, const void* values, std::int64_t count);
CLSOLVE_API void refresh_values(automatic_solver& solver, const matrix_ref& values);
CLSOLVE_API std::vector<solver_report> solve_on_device(automatic_solver& solver, orientation way,
                                                       const matrix_ref& b, const matrix_ref& x,
                                                       const krylov_options& options);
/// `b` and `x` are column-major.
CLSOLVE_API std::vector<solver_report> solve_on_host(automatic_solver& solver, orientation way,
                                                     const void* b, std::int64_t rows,
                                                     std::int64_t cols, void* x,
                                                     const krylov_options& options);
CLSOLVE_API void require_guess(std::size_t size, std::size_t wanted);
CLSOLVE_API void require_guess(std::int64_t rows, std::int64_t cols, std::int64_t wanted_rows,
                               std::int64_t wanted_cols);

}  // namespace detail

/// Solves systems with one square matrix. It takes the method that it predicts to be the quickest,
/// goes on to another if that fails or falls behind, and remembers what worked. docs/solver.md says
/// more.
/// For a dense matrix the nearest in LAPACK are gesvx and posvx.
///
/// It keeps its own copy of the matrix and keeps the context alive. A copy shares the solver.
/// All its members wait for the device.
template <class T>
class solver {
 public:
  /// These throw `error` if the matrix is not square or not finite, or does not suit the options;
  /// and `error_code::numerical_failure` if it is sparse and structurally singular.
  solver(const context& ctx, host_matrix<T> a, const solver_options& options = {})
      : solver_(detail::make_solver(ctx, std::move(a), options)) {}
  solver(const context& ctx, const csr_view<const T>& a, const solver_options& options = {})
      : solver_(detail::make_solver(ctx, a.ref(), options)) {}
  template <class Index>
  solver(const context& ctx, const compressed_arrays<T, Index>& a,
         const solver_options& options = {})
      : solver_(detail::make_solver(ctx, detail::untyped(a), options)) {}
  template <class U, class = detail::if_converts<U, const T>>
  solver(const context& ctx, const matrix_view<U>& a, const solver_options& options = {})
      : solver_(detail::make_solver(ctx, a.ref(), options)) {}

  std::int64_t size() const { return detail::order_of(*solver_); }
  /// Its copy of A, so that a caller who has moved A in need not keep another. It holds until the
  /// next refresh.
  const host_matrix<T>& matrix() const {
    return std::get<host_matrix<T>>(detail::matrix_of(*solver_));
  }

  /// Takes new values, for the same pattern or a part of it, and keeps the method and the analysis.
  /// The next solve factors it. If this throws, the solver is unchanged.
  void refresh(host_matrix<T> a) { detail::refresh(*solver_, std::move(a)); }
  void refresh(const csr_view<const T>& a) { detail::refresh_on_device(*solver_, a.ref()); }
  template <class U, class = detail::if_converts<U, const T>>
  void refresh(const matrix_view<U>& a) {
    detail::refresh_on_device(*solver_, a.ref());
  }

  /// The same with the values alone, in the order in which the constructor got them.
  void refresh_values(const T* values, std::int64_t count) {
    detail::refresh_values(*solver_, values, count);
  }
  void refresh_values(const std::vector<T>& values) {
    refresh_values(values.data(), static_cast<std::int64_t>(values.size()));
  }
  void refresh_values(const vector_view<const T>& values) {
    detail::refresh_values(*solver_, values.ref());
  }

  /// Sets x to the best solution found. Throws `error` if b has the wrong size or is not finite.
  solver_report solve(const vector_view<const T>& b, const vector_view<T>& x,
                      const krylov_options& options = {}) {
    return detail::solve_on_device(*solver_, way_, b.ref(), x.ref(), options).front();
  }
  /// The same on the host. x is resized, unless it is the initial guess.
  solver_report solve(const std::vector<T>& b, std::vector<T>& x,
                      const krylov_options& options = {}) {
    if (options.use_initial_guess) detail::require_guess(x.size(), b.size());
    std::vector<T> result = options.use_initial_guess ? x : std::vector<T>(b.size());
    const auto rows = static_cast<std::int64_t>(b.size());
    solver_report report =
        detail::solve_on_host(*solver_, way_, b.data(), rows, 1, result.data(), options).front();
    x = std::move(result);
    return report;
  }

  /// Solves for each column of B, and gives a report on each. The method is chosen for all of them.
  /// The options, `max_iterations` too, hold for each. If this throws part-way, X may have changed.
  [[nodiscard]] std::vector<solver_report> solve_columns(const matrix_view<const T>& b,
                                                         const matrix_view<T>& x,
                                                         const krylov_options& options = {}) {
    return detail::solve_on_device(*solver_, way_, b.ref(), x.ref(), options);
  }
  /// The same on the host. X becomes dense, with the size of B.
  [[nodiscard]] std::vector<solver_report> solve_columns(const host_matrix<T>& b, host_matrix<T>& x,
                                                         const krylov_options& options = {}) {
    if (!b.is_dense()) return solve_columns(b.to_dense(), x, options);
    if (options.use_initial_guess) detail::require_guess(x.rows(), x.cols(), b.rows(), b.cols());
    std::vector<T> result =
        options.use_initial_guess ? x.to_dense().values() : std::vector<T>(b.values().size());
    std::vector<solver_report> reports = detail::solve_on_host(
        *solver_, way_, b.values().data(), b.rows(), b.cols(), result.data(), options);
    x = host_matrix<T>::dense(b.rows(), b.cols(), std::move(result));
    return reports;
  }
  /// In the caller's own arrays, column after column. X may be B. If this throws part-way, X may
  /// have changed.
  [[nodiscard]] std::vector<solver_report> solve_columns(const T* b, T* x, std::int64_t rows,
                                                         std::int64_t cols,
                                                         const krylov_options& options = {}) {
    return detail::solve_on_host(*solver_, way_, b, rows, cols, x, options);
  }

  /// The same solver with the same factors, solving with A's transpose or adjoint. Its `refresh`
  /// still takes A.
  solver transposed() const { return solver(solver_, {!way_.transposed, way_.conjugated}); }
  solver adjoint() const { return solver(solver_, {!way_.transposed, !way_.conjugated}); }

 private:
  solver(std::shared_ptr<detail::automatic_solver> shared, detail::orientation way)
      : solver_(std::move(shared)), way_(way) {}

  std::shared_ptr<detail::automatic_solver> solver_;
  detail::orientation way_ = {};
};

}  // namespace clsolve
