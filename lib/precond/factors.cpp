#include "precond/factors.hpp"

#include "core/fail.hpp"
#include "lapack/pivot_record.hpp"
#include "runtime/validation.hpp"

namespace clsolve::detail {

factors::factors(executor& exec, const csr_ref& a, const pattern& analysed, pivot_fault bad_pivot)
    : exec_(exec.shared_from_this()),
      type_(a.values.type),
      size_(a.rows),
      entries_(a.entries),
      bad_pivot_(bad_pivot),
      origin_(exec, analysed),
      fault_code_(exec, element_type::uint32, 1) {}

void factors::add_part(const pattern& analysed, bool upper, bool pivoted) {
  parts_.push_back({{*exec_, type_, analysed, upper}, pivoted});
  if (!pivoted) return;
  pivots_ = {*exec_, type_, size_};
  first_missing_ = analysed.first_missing_diagonal();
}

void factors::check_values(const matrix_ref& values) const {
  require(values.rows >= entries_, "the matrix has {} entries, but there are {} values", entries_,
          values.rows);
  require(is_contiguous(values), "the values must be contiguous");
  check_input(*exec_, values, "the array of values");
}

void factors::refresh(const matrix_ref& values) {
  check_values(values);
  usable_.reset();
  compute(values);
  for (const part& p : parts_)
    if (p.transpose) p.transpose->first.gather(*exec_, p.transpose->second, p.entries.values(), {});
}

void factors::prepare_transpose() {
  for (part& p : parts_) {
    if (p.transpose) continue;
    const pattern flipped = transposed(p.entries.read_pattern(*exec_));
    sparse_triangle entries(*exec_, type_, flipped, !p.entries.upper());
    value_map places(*exec_, flipped);
    // It is kept only once it has its values, since any step may run out of memory.
    entries.gather(*exec_, places, p.entries.values(), {});
    p.transpose.emplace(std::move(entries), std::move(places));
  }
}

void factors::apply(bool transposed, const matrix_ref& b, const matrix_ref& x) const {
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    const part& p = parts_[transposed ? parts_.size() - 1 - i : i];
    const sparse_triangle& t = transposed && p.transpose ? p.transpose->first : p.entries;
    t.solve(*exec_, p.pivoted ? pivots().memory : nullptr, i == 0 ? b : x, x);
  }
}

pivot_status factors::status() const {
  const auto record = std::make_shared<pivot_record>(*exec_, 1, bad_pivot_);
  record->check(pivots());
  if (first_missing_) record->note_missing(*first_missing_);
  return pivot_status(record);
}

bool factors::pivots_pass() const { return are_usable(*exec_, pivots(), bad_pivot_, fault_code_); }

bool factors::is_usable() {
  if (!usable_) usable_ = !first_missing_ && pivots_pass();
  return *usable_;
}

extent order_of(const factors_ref& m) { return m.of->size(); }
void refresh(const factors_ref& m, const matrix_ref& values) { m.of->refresh(values); }
pivot_status status_of(const factors_ref& m) { return m.of->status(); }

factors_ref transposed(factors_ref m, bool conjugated) {
  m.conjugated = m.conjugated != conjugated;
  // A Hermitian matrix's transpose is its conjugate.
  if (m.of->is_cholesky()) {
    m.conjugated = !m.conjugated;
  } else {
    m.of->prepare_transpose();
    m.transposed = !m.transposed;
  }
  return m;
}

void apply(const factors_ref& m, const matrix_ref& b, const matrix_ref& x) {
  const executor& exec = m.of->owner();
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
  if (x.empty()) return;
  // conj(M) x = b is M conj(x) = conj(b).
  m.of->apply(m.transposed, m.conjugated ? b.conjugate() : b, m.conjugated ? x.conjugate() : x);
}

}  // namespace clsolve::detail
