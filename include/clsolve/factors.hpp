#pragma once

#include <clsolve/csr.hpp>
#include <clsolve/host_matrix.hpp>
#include <clsolve/pivot_status.hpp>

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
};

namespace detail {

/// Sparse triangles in the library's own storage, which stand for a matrix M that can be solved.
class factors;

/// M, or its transpose, conjugate or adjoint.
struct factors_ref {
  std::shared_ptr<factors> of;
  bool transposed = false;
  bool conjugated = false;
};

CLSOLVE_API factors_ref make_triangular_factor(executor& exec, const csr_ref& a, triangle part);
CLSOLVE_API factors_ref make_jacobi(executor& exec, const csr_ref& a);
CLSOLVE_API factors_ref make_ilu(executor& exec, const csr_ref& a, const ilu_options& options);
CLSOLVE_API factors_ref make_ic(executor& exec, const csr_ref& a, const ic_options& options);

CLSOLVE_API std::int64_t order_of(const factors_ref& m);
CLSOLVE_API void refresh(const factors_ref& m, const matrix_ref& values);
CLSOLVE_API void apply(const factors_ref& m, const matrix_ref& b, const matrix_ref& x);
CLSOLVE_API pivot_status status_of(const factors_ref& m);
CLSOLVE_API factors_ref transposed(factors_ref m, bool conjugated);
template <class T>
CLSOLVE_API host_matrix<T> read_factors(const factors_ref& m);
CLSOLVE_API std::int64_t boosted_pivots(const factors_ref& m);
CLSOLVE_API double shift_of(const factors_ref& m);
CLSOLVE_API void find_shift(const factors_ref& m, const matrix_ref& values);

}  // namespace detail

/// What the classes below have in common: a matrix M, held as sparse triangles on the device.
///
/// Constructing one waits for the device and analyses the pattern, once. It keeps its own copy of
/// the matrix and keeps the context alive. A copy shares the factors.
template <class T>
class sparse_factors {
 public:
  std::int64_t size() const { return detail::order_of(ref_); }

  /// Takes new values, ordered as the matrix's were when it was analysed. Only enqueues.
  void refresh(const vector_view<const T>& values) { detail::refresh(ref_, values.ref()); }

  /// Solves M X = B, for a vector or several columns. Only enqueues. The result is meaningless
  /// unless `status()` is ok.
  void apply(const matrix_view<const T>& b, const matrix_view<T>& x) const {
    detail::apply(ref_, b.ref(), x.ref());
  }
  /// The same, in place.
  void apply(const matrix_view<T>& x) const { apply(x, x); }

  /// The lowest row whose pivot is missing, unusable or not finite, for the current values.
  pivot_status status() const { return detail::status_of(ref_); }

  /// The same factors, standing for M's transpose or adjoint. The first call of either waits,
  /// analyses the transposed pattern, and doubles the memory that the factors take.
  sparse_factors transposed() const { return sparse_factors(detail::transposed(ref_, false)); }
  sparse_factors adjoint() const { return sparse_factors(detail::transposed(ref_, true)); }

  /// Not part of the API.
  explicit sparse_factors(detail::factors_ref ref) : ref_(std::move(ref)) {}
  const detail::factors_ref& ref() const noexcept { return ref_; }

 private:
  detail::factors_ref ref_;
};

/// Solves with one triangle of a square sparse matrix.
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
/// the pattern of A: ILU0.
template <class T>
class ilu : public sparse_factors<T> {
 public:
  ilu(const context& ctx, const csr_view<const T>& a, const ilu_options& options = {})
      : sparse_factors<T>(detail::make_ilu(ctx.executor(), a.ref(), options)) {}

  /// How many pivots were replaced, for the current values. Waits.
  std::int64_t boosted_pivots() const { return detail::boosted_pivots(this->ref()); }
  /// U, and below its diagonal L, whose own diagonal is ones, as one sorted CSR matrix. Waits.
  host_matrix<T> read() const { return detail::read_factors<T>(this->ref()); }
};

/// The incomplete Cholesky factorization M = L L^H of a Hermitian positive definite matrix A,
/// by default IC0. Only the lower triangle of A is read.
template <class T>
class ic : public sparse_factors<T> {
 public:
  ic(const context& ctx, const csr_view<const T>& a, const ic_options& options = {})
      : sparse_factors<T>(detail::make_ic(ctx.executor(), a.ref(), options)) {}

  /// The shift that was found, which `refresh` keeps.
  double shift() const { return detail::shift_of(this->ref()); }
  /// Like `refresh`, but finds the shift anew, and so waits.
  void refresh_and_shift(const vector_view<const T>& values) {
    detail::find_shift(this->ref(), values.ref());
  }
  /// L, as a sorted CSR matrix. Waits.
  host_matrix<T> read() const { return detail::read_factors<T>(this->ref()); }
};

}  // namespace clsolve
