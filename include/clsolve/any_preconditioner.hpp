#pragma once

#include <clsolve/buffer.hpp>
#include <clsolve/pivot_status.hpp>

namespace clsolve {
namespace detail {

/// Anything that stands for a matrix or for its inverse.
class operator_base;
using operator_ref = std::shared_ptr<operator_base>;

CLSOLVE_API std::int64_t order_of(const operator_ref& m);
CLSOLVE_API void refresh(const operator_ref& m, const matrix_ref& values);
CLSOLVE_API void refactor(const operator_ref& m, const matrix_ref& values);
CLSOLVE_API void apply(const operator_ref& m, const matrix_ref& b, const matrix_ref& x);
CLSOLVE_API pivot_status status_of(const operator_ref& m);
CLSOLVE_API operator_ref transposed(const operator_ref& m, bool conjugate);
CLSOLVE_API std::int64_t boosted_pivots(const operator_ref& m);
CLSOLVE_API double shift_of(const operator_ref& m);
CLSOLVE_API std::int64_t bytes_of(const operator_ref& m);
CLSOLVE_API double work_of(const operator_ref& m);

}  // namespace detail

/// A matrix M on the device that stands in for A and is cheap to solve with: `jacobi`, `ilu`, `ic`,
/// or whatever `make_preconditioner` made.
///
/// Constructing one waits for the device and analyses the pattern, once. It keeps its own copy of
/// the matrix and keeps the context alive. A copy shares the factors.
template <class T>
class any_preconditioner {
 public:
  std::int64_t size() const { return detail::order_of(ref_); }

  /// Takes new values, ordered as the matrix's were when it was analysed. Only enqueues.
  void refresh(const vector_view<const T>& values) { detail::refresh(ref_, values.ref()); }
  /// The same, but chooses anew what depends on the values, such as IC's shift, and so may wait.
  void refactor(const vector_view<const T>& values) { detail::refactor(ref_, values.ref()); }

  /// Solves M X = B, for a vector or several columns. Only enqueues. The result is meaningless
  /// unless `status()` is ok. cuSPARSE: SpSV or SpSM with each triangle.
  void apply(const matrix_view<const T>& b, const matrix_view<T>& x) const {
    detail::apply(ref_, b.ref(), x.ref());
  }
  /// The same, in place.
  void apply(const matrix_view<T>& x) const { apply(x, x); }

  /// The first row to be factored whose pivot is missing, unusable or not finite, for the current
  /// values, in A's own numbering. With an ordering it waits. cuSPARSE: csrilu02_zeroPivot.
  pivot_status status() const { return detail::status_of(ref_); }
  /// How many pivots were replaced, for the current values. Waits.
  std::int64_t boosted_pivots() const { return detail::boosted_pivots(ref_); }
  /// The shift of a Cholesky factorization's diagonal, which `refresh` keeps, and otherwise 0.
  double shift() const { return detail::shift_of(ref_); }

  /// The device memory that it holds, and about how many multiply-adds it takes for one column.
  std::int64_t bytes() const { return detail::bytes_of(ref_); }
  double work() const { return detail::work_of(ref_); }

  /// The same factors, standing for M's transpose or adjoint. The first call of either waits,
  /// analyses the transposed pattern, and doubles the memory that the factors take. With an
  /// ordering each call uploads it again, so keep the result.
  any_preconditioner transposed() const {
    return any_preconditioner(detail::transposed(ref_, false));
  }
  any_preconditioner adjoint() const { return any_preconditioner(detail::transposed(ref_, true)); }

  /// Not part of the API.
  explicit any_preconditioner(detail::operator_ref ref) : ref_(std::move(ref)) {}
  const detail::operator_ref& ref() const noexcept { return ref_; }

 private:
  detail::operator_ref ref_;
};

}  // namespace clsolve
