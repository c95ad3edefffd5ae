#include <clsolve/detail/distributed.hpp>

#include "core/fail.hpp"
#include "operator/operator.hpp"
#include "runtime/validation.hpp"

namespace clsolve::detail {

extent rows_of(const operator_ref& a) noexcept { return a->rows(); }
extent cols_of(const operator_ref& a) noexcept { return a->cols(); }
operator_ref copy_of(const operator_ref& a) { return a->copy(); }
extent order_of(const operator_ref& m) { return m->rows(); }

void refresh(const operator_ref& m, const matrix_ref& values) { m->refresh(values); }
void refactor(const operator_ref& m, const matrix_ref& values) { m->refactor(values); }

pivot_status status_of(const operator_ref& m) { return m->status(); }
extent boosted_pivots(const operator_ref& m) { return m->boosted_pivots(); }
double shift_of(const operator_ref& m) { return m->notes().shift.value_or(0); }
bool is_hermitian(const operator_ref& m) { return m->notes().is_hermitian; }
extent bytes_of(const operator_ref& m) { return m->bytes(); }
double work_of(const operator_ref& m) { return m->work(); }

operator_ref transposed(const operator_ref& m, bool conjugate) {
  return conjugate ? conjugated(m->transposed()) : m->transposed();
}

void apply(const operator_ref& m, const matrix_ref& b, const matrix_ref& x) {
  executor& exec = *m->owner();
  require_single(b, "a sparse solve");
  require_single(x, "a sparse solve");
  require_size(b, order_of(m), "the right-hand side");
  require_size(x, order_of(m), "the solution");
  require(b.cols == x.cols, "there are {} right-hand sides, but the solution has {} columns",
          b.cols, x.cols);
  check_input(exec, b, "the right-hand side");
  check_output(exec, x, "the solution");
  if (b.row_stride != x.row_stride || (x.cols > 1 && b.col_stride != x.col_stride))
    require_distinct(b, x, "the right-hand side and the solution");
  if (!x.empty() || !m->ranks().is_alone()) m->apply(exec, b, x);
}

}  // namespace clsolve::detail
