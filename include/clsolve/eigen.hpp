#pragma once

// Solvers with the interface of Eigen's own, so that changing `Eigen::SparseLU` to
// `clsolve::eigen::SparseLU` is enough. It needs Eigen 3.4. docs/eigen.md has the differences.

#include <clsolve/direct.hpp>
#include <clsolve/error.hpp>
#include <clsolve/solver.hpp>

#include <Eigen/IterativeLinearSolvers>
#include <Eigen/SparseCore>

#include <mutex>

// NOLINTBEGIN(readability-identifier-naming)
namespace clsolve::eigen {
namespace detail {

/// A queue of its own on the default device. All of them share their compiled programs.
inline context new_context() {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  static const context first = context::create_default();
  return first.clone();
}

/// What the solvers share. `Part` is `Eigen::Lower`, `Eigen::Upper`, or both for the whole matrix.
template <class Derived, class Matrix, int Part>
class solver_base : public Eigen::SparseSolverBase<Derived> {
 public:
  using MatrixType = Matrix;
  using Scalar = typename Matrix::Scalar;
  using RealScalar = typename Matrix::RealScalar;
  using StorageIndex = typename Matrix::StorageIndex;
  enum { ColsAtCompileTime = Eigen::Dynamic, MaxColsAtCompileTime = Eigen::Dynamic };

  Eigen::Index rows() const { return rows_; }
  Eigen::Index cols() const { return cols_; }
  /// Of the last `compute`, `factorize` or `solve`.
  Eigen::ComputationInfo info() const { return info_; }
  const std::string& lastErrorMessage() const { return message_; }

  /// The analysis goes by the values too, so it is left to the next `factorize`.
  template <class Input>
  Derived& analyzePattern(const Eigen::EigenBase<Input>& a) {
    rows_ = a.rows();
    cols_ = a.cols();
    offsets_.clear();
    is_factored_ = false;
    this->m_isInitialized = true;
    note(Eigen::Success, "");
    return this->derived();
  }

  /// Keeps the analysis if the pattern is that of the last call.
  template <class Input>
  Derived& factorize(const Eigen::EigenBase<Input>& a) {
    const std::vector<std::int32_t> offsets = std::exchange(offsets_, {});
    analyzePattern(a);
    guarded([&] {
      host_matrix<Scalar> copy = copy_of(a.derived());
      const bool same = copy.offsets() == offsets && copy.columns() == columns_ && rows_ == cols_;
      std::vector<std::int32_t> new_offsets = copy.offsets();
      columns_ = copy.columns();
      this->derived().take(std::move(copy), same);
      offsets_ = std::move(new_offsets);
      is_factored_ = true;
    });
    return this->derived();
  }

  template <class Input>
  Derived& compute(const Eigen::EigenBase<Input>& a) {
    return factorize(a);
  }

  /// Not part of the API. Eigen calls it to evaluate `solve(b)`.
  template <class Rhs, class Dest>
  void _solve_impl(const Eigen::MatrixBase<Rhs>& b, Eigen::MatrixBase<Dest>& x) const {
    solve_into(b, x.derived(), false);
  }
  /// Eigen's own goes by panels, and a later one would hide the failure of an earlier one.
  template <class Rhs, class Dest>
  void _solve_impl(const Eigen::SparseMatrixBase<Rhs>& b, Eigen::SparseMatrixBase<Dest>& x) const {
    dense_matrix whole(cols_, b.cols());
    solve_into(dense_matrix(b.derived()), whole, false);
    x.derived() = whole.sparseView();
  }

 protected:
  using dense_matrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;

  const context& ctx() const { return context_; }

  void note(Eigen::ComputationInfo info, std::string message) const {
    info_ = info;
    message_ = std::move(message);
  }

  /// x is NaN if there is nothing better to give.
  template <class Rhs, class Dest>
  void solve_into(const Rhs& b, Dest& x, bool from_guess) const {
    host_matrix<Scalar> result = from_guess ? copy_of_dense(x) : host_matrix<Scalar>();
    bool has_result = false;
    if (is_factored_) {
      note(Eigen::Success, "");
      guarded([&] {
        this->derived().find_solution(copy_of_dense(b), result, from_guess);
        has_result = true;
      });
    } else if (info_ == Eigen::Success) {
      note(Eigen::InvalidInput, "call compute or factorize before solve");
    }
    if (has_result) {
      x = Eigen::Map<const dense_matrix>(result.values().data(), result.rows(), result.cols());
    } else {
      x.setConstant(Scalar(std::numeric_limits<RealScalar>::quiet_NaN()));
    }
  }

 private:
  friend Derived;
  explicit solver_base(context ctx) : context_(std::move(ctx)) {}

  /// Faults of the system become `info()`. Those of the device are thrown.
  template <class Work>
  void guarded(const Work& work) const {
    try {
      work();
    } catch (const error& e) {
      const bool numerical = e.code() == error_code::numerical_failure;
      note(numerical ? Eigen::NumericalIssue : Eigen::InvalidInput, e.what());
      if (!numerical && e.code() != error_code::invalid_argument) throw;
    }
  }

  template <class Input>
  static host_matrix<Scalar> copy_of(const Input& a) {
    using index = std::conditional_t<(sizeof(StorageIndex) > 4), std::int64_t, std::int32_t>;
    constexpr bool whole = Part == (Eigen::Lower | Eigen::Upper);
    Eigen::SparseMatrix<Scalar, Eigen::RowMajor, index> packed;
    packed = a;
    if (!whole)
      packed.prune([](Eigen::Index i, Eigen::Index j, const Scalar&) {
        return Part == Eigen::Lower ? i >= j : i <= j;
      });
    packed.makeCompressed();
    return host_matrix<Scalar>::compressed(compressed_arrays<Scalar, index>{
        packed.rows(), packed.cols(), packed.nonZeros(), packed.outerIndexPtr(),
        packed.innerIndexPtr(), packed.valuePtr(), layout::row_major,
        whole ? given_entries::all : given_entries::hermitian_triangle});
  }

  template <class Dense>
  static host_matrix<Scalar> copy_of_dense(const Dense& b) {
    std::vector<Scalar> values(static_cast<std::size_t>(b.size()));
    Eigen::Map<dense_matrix>(values.data(), b.rows(), b.cols()) = b;
    return host_matrix<Scalar>::dense(b.rows(), b.cols(), std::move(values));
  }

  context context_;
  Eigen::Index rows_ = 0;
  Eigen::Index cols_ = 0;
  /// The pattern that was last factored. There are no offsets if that failed.
  std::vector<std::int32_t> offsets_;
  std::vector<std::int32_t> columns_;
  bool is_factored_ = false;
  mutable Eigen::ComputationInfo info_ = Eigen::Success;
  mutable std::string message_;
};

template <class Matrix, int Part, factorization Kind>
class direct_solver : public solver_base<direct_solver<Matrix, Part, Kind>, Matrix, Part> {
  using base = solver_base<direct_solver, Matrix, Part>;
  using scalar = typename Matrix::Scalar;
  friend base;

 public:
  direct_solver() : base(new_context()) {}
  explicit direct_solver(const context& on) : base(on) {}
  template <class Input>
  explicit direct_solver(const Eigen::EigenBase<Input>& a) : direct_solver() {
    this->compute(a);
  }

  /// For the next analysis. Its `kind` is ignored.
  direct_options& options() { return options_; }

 private:
  void take(host_matrix<scalar> a, bool same_pattern) {
    if (same_pattern && factors_) {
      const buffer<scalar> values(this->ctx(), a.values());
      factors_->refactor(values);
    } else {
      options_.kind = Kind;
      factors_.reset();
      factors_.emplace(direct_analysis<scalar>(this->ctx(), std::move(a), options_));
    }
    factors_->status().require_ok();
    if (Kind != factorization::cholesky && factors_->rank() < factors_->size())
      throw error(error_code::numerical_failure, "the matrix is singular");
  }

  void find_solution(const host_matrix<scalar>& b, host_matrix<scalar>& x, bool /*guess*/) const {
    const buffer<scalar> given(this->ctx(), b.values());
    buffer<scalar> result(this->ctx(), given.size());
    const direct_report report =
        factors_.value().solve(  // NOLINT(bugprone-unchecked-optional-access)
            given.matrix(b.rows(), b.cols(), layout::column_major),
            result.matrix(b.rows(), b.cols(), layout::column_major));
    if (report.outcome() == solve_outcome::ill_conditioned) {
      this->note(Eigen::NumericalIssue, report.reason());
    } else if (!report.ok()) {
      throw error(error_code::numerical_failure, report.reason());
    }
    x = host_matrix<scalar>::dense(b.rows(), b.cols(), result.read());
  }

  direct_options options_;
  std::optional<direct_factors<scalar>> factors_;
};

/// With no `Method`, it chooses.
template <class Matrix, int Part, solver_method... Method>
class iterative_solver
    : public solver_base<iterative_solver<Matrix, Part, Method...>, Matrix, Part> {
  using base = solver_base<iterative_solver, Matrix, Part>;
  using scalar = typename Matrix::Scalar;
  using real = typename Matrix::RealScalar;
  friend base;

 public:
  iterative_solver() : base(new_context()) {}
  explicit iterative_solver(const context& on) : base(on) {}
  template <class Input>
  explicit iterative_solver(const Eigen::EigenBase<Input>& a) : iterative_solver() {
    this->compute(a);
  }

  /// For the next matrix with a new pattern.
  solver_options& options() { return options_; }

  iterative_solver& setTolerance(real value) {
    tolerance_ = value;
    return *this;
  }
  iterative_solver& setMaxIterations(Eigen::Index value) {
    max_iterations_ = value;
    return *this;
  }
  real tolerance() const { return tolerance_; }
  Eigen::Index maxIterations() const { return max_iterations_ < 0 ? 10000 : max_iterations_; }

  /// These are the largest over the columns of the last solve.
  Eigen::Index iterations() const { return largest(&solver_report::iterations); }
  real error() const { return static_cast<real>(largest(&solver_report::relative_residual)); }
  /// One for each column, with the estimate of x's error and the methods that were tried.
  const std::vector<solver_report>& reports() const { return reports_; }

  template <class Rhs, class Guess>
  Eigen::SolveWithGuess<iterative_solver, Rhs, Guess> solveWithGuess(
      const Eigen::MatrixBase<Rhs>& b, const Guess& guess) const {
    return {*this, b.derived(), guess};
  }
  /// Not part of the API.
  template <class Rhs, class Dest>
  void _solve_with_guess_impl(const Rhs& b, Dest& x) const {
    this->solve_into(b, x, true);
  }

 private:
  void take(host_matrix<scalar> a, bool same_pattern) {
    if (same_pattern && solver_) return solver_->refresh(std::move(a));
    solver_.reset();
    solver_.emplace(this->ctx(), std::move(a), options_);
  }

  void find_solution(const host_matrix<scalar>& b, host_matrix<scalar>& x, bool from_guess) const {
    krylov_options given;
    given.relative_tolerance = tolerance_;
    given.max_iterations = maxIterations();
    given.use_initial_guess = from_guess;
    reports_.clear();
    reports_ = solver_.value().solve_columns(b, x, given);  // NOLINT(*-unchecked-optional-access)
    for (const solver_report& report : reports_)
      if (!report.ok())
        return this->note(report.outcome() == solve_outcome::iteration_limit
                              ? Eigen::NoConvergence
                              : Eigen::NumericalIssue,
                          report.message());
  }

  template <class Figure>
  Figure largest(Figure (solve_report::*figure)() const noexcept) const {
    Figure most = 0;
    for (const solver_report& report : reports_) most = std::max(most, (report.*figure)());
    return most;
  }

  solver_options options_{Method...};
  real tolerance_ = static_cast<real>(sizeof(real) == sizeof(double) ? 1e-8 : 1e-5);
  Eigen::Index max_iterations_ = -1;
  mutable std::optional<solver<scalar>> solver_;
  mutable std::vector<solver_report> reports_;
};

}  // namespace detail

// An ordering or a preconditioner of Eigen's may stay among the arguments, and is ignored.

template <class Matrix, class Ordering = void>
using SparseLU = detail::direct_solver<Matrix, Eigen::Lower | Eigen::Upper, factorization::lu>;
template <class Matrix, int UpLo = Eigen::Lower, class Ordering = void>
using SimplicialLLT = detail::direct_solver<Matrix, UpLo, factorization::cholesky>;
/// Unlike Eigen's it pivots, so the matrix may be indefinite.
template <class Matrix, int UpLo = Eigen::Lower, class Ordering = void>
using SimplicialLDLT = detail::direct_solver<Matrix, UpLo, factorization::ldl>;

template <class Matrix, class Preconditioner = void>
using BiCGSTAB =
    detail::iterative_solver<Matrix, Eigen::Lower | Eigen::Upper, solver_method::bicgstab>;
template <class Matrix, int UpLo = Eigen::Lower, class Preconditioner = void>
using ConjugateGradient = detail::iterative_solver<Matrix, UpLo, solver_method::cg>;
/// Takes whichever method should be the quickest, as `clsolve::solver` does.
template <class Matrix, int UpLo = Eigen::Lower | Eigen::Upper>
using Automatic = detail::iterative_solver<Matrix, UpLo>;

}  // namespace clsolve::eigen
// NOLINTEND(readability-identifier-naming)
