#pragma once

#include <clsolve/bsr.hpp>
#include <clsolve/csr_matrix.hpp>
// Programs may rely on getting the preconditioners from here.
#include <clsolve/factors.hpp>

#include <functional>

namespace clsolve {
namespace detail {

using operator_callback =
    std::function<void(const context&, const matrix_ref& x, const matrix_ref& y)>;

CLSOLVE_API operator_ref csr_operator(const csr_ref& a);
CLSOLVE_API operator_ref bsr_operator(const bsr_ref& a);
CLSOLVE_API operator_ref callback_operator(std::int64_t size, operator_callback apply);
CLSOLVE_API operator_ref identity_operator(std::int64_t size);
CLSOLVE_API operator_ref copy_of(const operator_ref& a);
CLSOLVE_API std::int64_t rows_of(const operator_ref& a) noexcept;
CLSOLVE_API std::int64_t cols_of(const operator_ref& a) noexcept;

}  // namespace detail

/// A linear map that a Krylov method can apply: a matrix, a preconditioner or a callback.
template <class T>
class linear_operator {
 public:
  /// Enqueues y = Op x on the context's queue. The vectors are contiguous and distinct.
  using callback =
      std::function<void(const context&, const vector_view<const T>& x, const vector_view<T>& y)>;

  /// The product with `a`, whose buffers must outlive the operator.
  template <class U, class = detail::if_converts<U, const T>>
  linear_operator(const csr_view<U>& a) : ref_(detail::csr_operator(a.ref())) {}
  linear_operator(const csr_matrix<T>& a) : linear_operator(a.view()) {}
  linear_operator(const csr_matrix<T>&&) = delete;
  template <class U, class = detail::if_converts<U, const T>>
  linear_operator(const bsr_view<U>& a) : ref_(detail::bsr_operator(a.ref())) {}
  linear_operator(const bsr_matrix<T>& a) : linear_operator(a.view()) {}
  linear_operator(const bsr_matrix<T>&&) = delete;
  /// The solve with `m`, which the operator shares.
  linear_operator(const any_preconditioner<T>& m) : ref_(m.ref()) {}
  /// A square operator of the caller's own.
  linear_operator(std::int64_t size, callback apply)
      : ref_(detail::callback_operator(
            size, [apply = std::move(apply)](const context& ctx, const detail::matrix_ref& x,
                                             const detail::matrix_ref& y) {
              apply(ctx, vector_view<const T>(x), vector_view<T>(y));
            })) {}

  /// A copy has its own copy of a callback.
  linear_operator(const linear_operator& other) : ref_(detail::copy_of(other.ref_)) {}
  linear_operator& operator=(const linear_operator& other) {
    if (this != &other) ref_ = detail::copy_of(other.ref_);
    return *this;
  }

  /// As a preconditioner, this means none.
  static linear_operator identity(std::int64_t size) {
    return linear_operator(detail::identity_operator(size));
  }

  std::int64_t rows() const noexcept { return detail::rows_of(ref_); }
  std::int64_t cols() const noexcept { return detail::cols_of(ref_); }

  /// Not part of the API.
  const detail::operator_ref& ref() const noexcept { return ref_; }

 private:
  explicit linear_operator(detail::operator_ref ref) : ref_(std::move(ref)) {}
  detail::operator_ref ref_;
};

}  // namespace clsolve
