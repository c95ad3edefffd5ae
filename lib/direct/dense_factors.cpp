#include "direct/dense_factors.hpp"

#include <clsolve/condition.hpp>
#include <clsolve/dense.hpp>

#include "blas/copy.hpp"
#include "blas/vector.hpp"

namespace clsolve::detail {
namespace {

bool starts_at_same_place(const matrix_ref& a, const matrix_ref& b) {
  return a.memory == b.memory && a.offset == b.offset;
}

}  // namespace

dense_factors::dense_factors(executor& exec, const matrix_ref& storage, dense_factorization kind)
    : operator_base(storage.rows, storage.rows, exec.shared_from_this()),
      factors_(storage),
      cholesky_(kind == dense_factorization::cholesky),
      swaps_(exec, element_type::int32, cholesky_ ? 0 : storage.rows) {}

void dense_factors::apply(executor& exec, const matrix_ref& b, const matrix_ref& x) {
  if (!starts_at_same_place(b, x)) assign(exec, b, x);
  if (cholesky_) return cholesky_solve(exec, factors_, {}, x);
  lu_solve(exec, factors_, swaps_.ref(), x, operation::plain);
}

void dense_factors::refresh(const matrix_ref& values) {
  executor& exec = *owner();
  estimate_.reset();
  if (!starts_at_same_place(values, factors_)) lacpy(exec, values, factors_);
  status_ =
      cholesky_ ? cholesky_factor(exec, factors_, {}) : lu_factor(exec, factors_, swaps_.ref());
}

void dense_factors::refactor(const matrix_ref& values) {
  const double norm = one_norm(*owner(), values);
  refresh(values);
  if (status_.fault() == pivot_fault::zero_pivot) estimate_ = 0;
  if (status_.ok() && std::isfinite(norm)) estimate_ = reciprocal_condition(norm);
}

double dense_factors::reciprocal_condition(double norm) const {
  return cholesky_ ? cholesky_reciprocal_condition(*owner(), factors_, {}, norm)
                   : lu_reciprocal_condition(*owner(), factors_, norm);
}

}  // namespace clsolve::detail
