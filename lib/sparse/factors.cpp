#include "sparse/factors.hpp"

#include "core/fail.hpp"
#include "dense/pivot_record.hpp"

namespace clsolve::detail {

checked_factors::checked_factors(executor& exec, const csr_ref& a, const pattern& analysed,
                                 bool unit)
    : exec_(exec.shared_from_this()), size_(a.rows), entries_(a.entries) {
  if (unit) return;
  first_missing_ = analysed.first_missing_diagonal();
  diagonal_ = gathered_values(exec, a.values.type, analysed, analysed.diagonal_sources());
}

void checked_factors::refresh(const matrix_ref& values) {
  require(values.rows >= entries_, "the matrix has {} entries, but there are {} values", entries_,
          values.rows);
  require(is_contiguous(values), "the values must be contiguous");
  exec_->check_input(values, "the array of values");
  diagonal_.gather(*exec_, values);
  compute(*exec_, values);
}

void checked_factors::apply(const matrix_ref& b, const matrix_ref& x) {
  require_size(b, size_, "the right-hand side");
  require_size(x, size_, "the solution");
  exec_->check_input(b, "the right-hand side");
  exec_->check_output(x, "the solution");
  if (b.row_stride != x.row_stride) require_distinct(b, x, "the right-hand side and the solution");
  solve(*exec_, b, x);
}

pivot_status checked_factors::status() {
  const auto record = std::make_shared<pivot_record>(*exec_, 1, pivot_fault::zero_pivot);
  record->check(diagonal_.values().ref());
  if (first_missing_) record->note_missing(*first_missing_);
  return pivot_status(record);
}

}  // namespace clsolve::detail
