#pragma once

#include <clsolve/factors.hpp>

#include <functional>

namespace clsolve {
namespace detail {

struct operator_ref {
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  /// Enqueues y = Op x. Empty for the identity.
  std::function<void(const context&, const matrix_ref& x, const matrix_ref& y)> apply;
  /// Set if the operator solves with factors, whose status can then be asked.
  std::shared_ptr<factors> source;
  /// Enqueues y = |Op| |x|, if the entries are known.
  std::function<void(const context&, const matrix_ref& x, const matrix_ref& y)> apply_moduli =
      nullptr;
};

CLSOLVE_API operator_ref make_operator(const csr_ref& a);
CLSOLVE_API operator_ref make_operator(const factors_ref& m);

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
  linear_operator(const csr_view<U>& a) : ref_(detail::make_operator(a.ref())) {}
  /// The solve with `m`, which the operator shares.
  linear_operator(const sparse_factors<T>& m) : ref_(detail::make_operator(m.ref())) {}
  /// A square operator of the caller's own.
  linear_operator(std::int64_t size, callback apply)
      : ref_{size, size,
             [apply = std::move(apply)](const context& ctx, const detail::matrix_ref& x,
                                        const detail::matrix_ref& y) {
               apply(ctx, vector_view<const T>(x), vector_view<T>(y));
             },
             nullptr} {}

  /// As a preconditioner, this means none.
  static linear_operator identity(std::int64_t size) {
    return linear_operator(detail::operator_ref{size, size, nullptr, nullptr});
  }

  std::int64_t rows() const noexcept { return ref_.rows; }
  std::int64_t cols() const noexcept { return ref_.cols; }

  /// Not part of the API.
  const detail::operator_ref& ref() const noexcept { return ref_; }

 private:
  explicit linear_operator(detail::operator_ref ref) : ref_(std::move(ref)) {}
  detail::operator_ref ref_;
};

}  // namespace clsolve
