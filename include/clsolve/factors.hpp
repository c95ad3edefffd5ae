#pragma once

#include <clsolve/any_preconditioner.hpp>
#include <clsolve/csr.hpp>
#include <clsolve/host_matrix.hpp>

#include <limits>

namespace clsolve {

/// The level of fill that drops nothing, so that the factors are a complete LU or Cholesky.
inline constexpr int complete_fill = (std::numeric_limits<int>::max)();

struct ilu_options {
  /// The k of ILU(k), or `complete_fill`.
  int fill = 0;
  /// Bytes of device memory, by default all that it has. Factors that need more are refused, with
  /// `error_code::out_of_memory`, before any is allocated.
  std::optional<std::int64_t> memory_limit = std::nullopt;
  /// A pivot is small if it is at most this times the sum of the magnitudes in its row of A.
  double pivot_tolerance = 0;
  /// A small pivot is replaced by this times that sum, keeping its sign, and a missing diagonal
  /// entry counts as zero. With no boost, a small pivot is reported as zero.
  double pivot_boost = 0;
  /// Whether `apply` reads a copy of the factors in single precision, with 16-bit columns if they
  /// fit. The factorization and the vectors keep the matrix's precision.
  bool single_precision = false;
};

struct ic_options {
  /// As in `ilu_options`.
  int fill = 0;
  std::optional<std::int64_t> memory_limit = std::nullopt;
  /// What is factored is A with its diagonal multiplied by 1 + shift. This is the first to be
  /// tried.
  double shift = 0;
  /// Whether to double it, from 0.001, for as long as a pivot is not positive.
  bool raise_shift = true;
  /// As in `ilu_options`.
  bool single_precision = false;
};

namespace detail {

CLSOLVE_API operator_ref make_triangular_factor(executor& exec, const csr_ref& a, triangle part);
CLSOLVE_API operator_ref make_jacobi(executor& exec, const csr_ref& a);
CLSOLVE_API operator_ref make_ilu(executor& exec, const csr_ref& a, const ilu_options& options);
CLSOLVE_API operator_ref make_ic(executor& exec, const csr_ref& a, const ic_options& options);

template <class T>
CLSOLVE_API host_matrix<T> read_factors(const operator_ref& m);

}  // namespace detail

/// What the classes below have in common: a matrix M, held as sparse triangles on the device.
template <class T>
class sparse_factors : public any_preconditioner<T> {
 public:
  sparse_factors transposed() const {
    return sparse_factors(detail::transposed(this->ref(), false));
  }
  sparse_factors adjoint() const { return sparse_factors(detail::transposed(this->ref(), true)); }

  /// Not part of the API.
  explicit sparse_factors(detail::operator_ref ref) : any_preconditioner<T>(std::move(ref)) {}
};

/// Solves with one triangle of a square sparse matrix. cuSPARSE: SpSV and SpSM.
template <class T>
class sparse_triangular_solver : public sparse_factors<T> {
 public:
  sparse_triangular_solver(const context& ctx, const csr_triangular_view<const T>& a)
      : sparse_factors<T>(
            detail::make_triangular_factor(ctx.executor(), a.matrix().ref(), a.part())) {}
};

/// The preconditioner whose M is the diagonal of a square matrix A.
template <class T>
class jacobi : public sparse_factors<T> {
 public:
  jacobi(const context& ctx, const csr_view<const T>& a)
      : sparse_factors<T>(detail::make_jacobi(ctx.executor(), a.ref())) {}
};

/// The exact incomplete factorization M = L U of a square matrix A. With no fill it has
/// the pattern of A: ILU0. cuSPARSE: csrilu02.
template <class T>
class ilu : public sparse_factors<T> {
 public:
  ilu(const context& ctx, const csr_view<const T>& a, const ilu_options& options = {})
      : sparse_factors<T>(detail::make_ilu(ctx.executor(), a.ref(), options)) {}

  /// U, and below its diagonal L, whose own diagonal is ones, as one sorted CSR matrix. Waits.
  host_matrix<T> read() const { return detail::read_factors<T>(this->ref()); }
};

/// The incomplete Cholesky factorization M = L L^H of a Hermitian positive definite matrix A,
/// by default IC0. Only the lower triangle of A is read. cuSPARSE: csric02.
template <class T>
class ic : public sparse_factors<T> {
 public:
  ic(const context& ctx, const csr_view<const T>& a, const ic_options& options = {})
      : sparse_factors<T>(detail::make_ic(ctx.executor(), a.ref(), options)) {}

  /// Like `refresh`, but finds the shift anew, and so waits. It is `refactor`.
  void refresh_and_shift(const vector_view<const T>& values) { this->refactor(values); }
  /// L, as a sorted CSR matrix. Waits.
  host_matrix<T> read() const { return detail::read_factors<T>(this->ref()); }
};

}  // namespace clsolve
