#pragma once

#include <clsolve/csr.hpp>
#include <clsolve/pivot_status.hpp>

namespace clsolve {
namespace detail {

/// Sparse triangles in the library's own storage, which stand for a matrix M that can be solved.
class factors {
 public:
  factors() = default;
  factors(const factors&) = delete;
  factors& operator=(const factors&) = delete;
  virtual ~factors() = default;

  virtual std::int64_t size() const = 0;
  virtual void refresh(const matrix_ref& values) = 0;
  virtual void apply(const matrix_ref& b, const matrix_ref& x) = 0;
  virtual pivot_status status() = 0;
  virtual const executor& owner() const = 0;
};

std::shared_ptr<factors> make_triangular_factor(executor& exec, const csr_ref& a, triangle part);
std::shared_ptr<factors> make_ilu_factors(executor& exec, const csr_ref& a);

}  // namespace detail

/// What the classes below have in common: a matrix M, held as sparse triangles on the device.
///
/// Constructing one waits for the device and analyses the pattern, once. It keeps its own copy of
/// the matrix and keeps the context alive. A copy shares the factors.
template <class T>
class sparse_factors {
 public:
  std::int64_t size() const { return factors_->size(); }

  /// Takes new values, ordered as the matrix's were when it was analysed. Only enqueues.
  void refresh(const vector_view<const T>& values) { factors_->refresh(values.ref()); }

  /// Solves M x = b. Only enqueues. The result has infinities or NaN unless `status()` is ok.
  void apply(const vector_view<const T>& b, const vector_view<T>& x) const {
    factors_->apply(b.ref(), x.ref());
  }
  /// The same, in place.
  void apply(const vector_view<T>& x) const { apply(x, x); }

  /// The lowest row whose pivot is missing, zero or not finite, for the current values.
  pivot_status status() const { return factors_->status(); }

  /// Not part of the API.
  const std::shared_ptr<detail::factors>& factors() const noexcept { return factors_; }

 protected:
  explicit sparse_factors(std::shared_ptr<detail::factors> factors)
      : factors_(std::move(factors)) {}

 private:
  std::shared_ptr<detail::factors> factors_;
};

/// Solves with one triangle of a square sparse matrix.
template <class T>
class sparse_triangular_solver : public sparse_factors<T> {
 public:
  sparse_triangular_solver(const context& ctx, const csr_triangular_view<const T>& a)
      : sparse_factors<T>(
            detail::make_triangular_factor(ctx.executor(), a.matrix().ref(), a.part())) {}
};

/// The exact incomplete factorization M = L U with the pattern of a square matrix A: ILU0.
template <class T>
class ilu : public sparse_factors<T> {
 public:
  ilu(const context& ctx, const csr_view<const T>& a)
      : sparse_factors<T>(detail::make_ilu_factors(ctx.executor(), a.ref())) {}
};

}  // namespace clsolve
