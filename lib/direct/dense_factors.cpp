#include "direct/dense_factors.hpp"

#include <clsolve/condition.hpp>
#include <clsolve/dense.hpp>

#include "accuracy/residual.hpp"
#include "blas/copy.hpp"
#include "blas/vector.hpp"
#include "codegen/blas_families.hpp"
#include "operator/matrices.hpp"

namespace clsolve::detail {
namespace {

bool starts_at_same_place(const matrix_ref& a, const matrix_ref& b) {
  return a.memory == b.memory && a.offset == b.offset;
}

class transposed_dense_factors final : public operator_wrapper {
 public:
  using operator_wrapper::operator_wrapper;

  void apply(executor& exec, const matrix_ref& b, const matrix_ref& x) override {
    if (!starts_at_same_place(b, x)) assign(exec, b, x);
    dynamic_cast<const dense_factors&>(*inner()).solve(x, operation::transposed);
  }
  operator_ref transposed() override { return inner(); }
};

}  // namespace

dense_factors::dense_factors(executor& exec, const matrix_ref& storage, dense_factorization kind)
    : operator_base(storage.rows, storage.rows, exec.shared_from_this()),
      factors_(storage),
      cholesky_(kind == dense_factorization::cholesky),
      swaps_(exec, element_type::int32, cholesky_ ? 0 : storage.rows * storage.count) {
  if (kind == dense_factorization::equilibrated_lu)
    row_sizes_.emplace(exec, storage.type, storage.rows, 1, storage.count);
}

void dense_factors::apply(executor& exec, const matrix_ref& b, const matrix_ref& x) {
  if (!starts_at_same_place(b, x)) assign(exec, b, x);
  solve(x, operation::plain);
}

operator_ref dense_factors::transposed() {
  return std::make_shared<transposed_dense_factors>(shared_from_this());
}

void dense_factors::solve(const matrix_ref& x, operation op) const {
  const bool is_plain = op == operation::plain;
  if (cholesky_) return cholesky_solve(*owner(), factors_, {}, is_plain ? x : x.conjugate());
  if (is_plain) equilibrate(x);
  lu_solve(*owner(), factors_, swaps_.ref(), x, op);
  if (!is_plain) equilibrate(x);
}

void dense_factors::equilibrate(const matrix_ref& rows) const {
  if (!row_sizes_) return;
  launch(*owner(), {families::vector, rows.type}, "equilibrate_rows",
         grid_by_columns(*owner(), families::vector, rows),
         {rows.rows, rows.cols, row_sizes_->ref(), rows});
}

void dense_factors::refresh(const matrix_ref& values) {
  executor& exec = *owner();
  estimate_.reset();
  if (!starts_at_same_place(values, factors_)) lacpy(exec, values, factors_);
  if (row_sizes_) find_row_sums(exec, *residuals_of(dense_operator(factors_)), row_sizes_->ref());
  equilibrate(factors_);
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
