#include "precond/factors.hpp"

namespace clsolve::detail {
namespace {

class transposed_factors final : public operator_wrapper {
 public:
  using operator_wrapper::operator_wrapper;

  void apply(executor& exec, const matrix_ref& b, const matrix_ref& x) override {
    static_cast<const factors&>(*inner()).apply_transpose(exec, b, x);
  }
  operator_ref transposed() override { return inner(); }
};

}  // namespace

factors::factors(executor& exec, const csr_ref& a, analysis analysed, bool pivoted,
                 pivot_fault finite_fault)
    : operator_base(a.rows, a.rows, exec.shared_from_this()),
      type_(a.values.type),
      entries_(a.entries),
      finite_fault_(finite_fault),
      origin_(std::move(analysed.origin)),
      pivots_(exec, type_, pivoted ? a.rows : 0),
      fault_code_(exec, element_type::uint32, 1) {
  for (sparse_triangle& entries : analysed.triangles) parts_.push_back({std::move(entries), false});
  parts_.back().pivoted = pivoted;
  if (pivoted && analysed.first_missing_diagonal)
    missing_ = {pivot_fault::missing_diagonal, *analysed.first_missing_diagonal};
}

void factors::refresh(const matrix_ref& values) {
  check_values(*owner(), values, entries_);
  first_fault_.reset();
  compute(values);
  for (part& p : parts_) {
    if (p.pivoted) p.entries.use_diagonal(*owner(), pivots());
    if (p.transpose) fill_transpose(p, p.transpose->first, p.transpose->second);
  }
  if (!single_.empty()) fill_single_copy();
}

void factors::keep_single_copy() {
  if (rows() == 0) return;
  for (const part& p : parts_) single_.emplace_back(*owner(), p.entries);
  overflow_ = {*owner(), element_type::int32, 1};
  fill_single_copy();
  check_single_copy();
}

void factors::check_single_copy() {
  if (!single_.empty()) overflowed_ = download<std::int32_t>(*owner(), overflow_.ref())[0] != 0;
}

void factors::fill_single_copy() {
  clear(*owner(), patterns_key(), overflow_.ref());
  for (std::size_t k = 0; k < parts_.size(); ++k)
    single_[k].take_values(*owner(), parts_[k].entries, pivots(), overflow_);
}

void factors::fill_transpose(const part& p, sparse_triangle& entries,
                             const value_map& places) const {
  entries.gather(*owner(), places, p.entries.values(), {});
  if (p.pivoted) entries.use_diagonal(*owner(), pivots());
}

operator_ref factors::transposed() {
  // A Hermitian matrix's transpose is its conjugate.
  if (is_cholesky()) return conjugated(shared_from_this());
  prepare_transpose();
  return std::make_shared<transposed_factors>(shared_from_this());
}

void factors::prepare_transpose() {
  executor& exec = *owner();
  for (part& p : parts_) {
    if (p.transpose) continue;
    analysis flipped =
        analyse_on_host(exec, type_, detail::transposed(p.entries.read_pattern(exec)),
                        {p.entries.upper() ? triangle_side::lower : triangle_side::upper});
    // It is kept only once it has its values, since any step may run out of memory.
    fill_transpose(p, flipped.triangles[0], flipped.origin);
    p.transpose.emplace(std::move(flipped.triangles[0]), std::move(flipped.origin));
  }
}

void factors::apply(executor& exec, const matrix_ref& b, const matrix_ref& x) {
  const matrix_ref* from = &b;
  if (!single_.empty() && !overflowed_) {
    parts_[0].entries.solve(exec, b, x, &single_.front());
    return parts_[1].entries.solve(exec, x, x, &single_.back());
  }
  for (const part& p : parts_) p.entries.solve(exec, *std::exchange(from, &x), x);
}

void factors::apply_transpose(executor& exec, const matrix_ref& b, const matrix_ref& x) const {
  const matrix_ref* from = &b;
  for (std::size_t k = parts_.size(); k-- > 0;)
    if (const part& p = parts_[k]; p.transpose)
      p.transpose->first.solve(exec, *std::exchange(from, &x), x);
}

pivot_finding factors::bad_pivot() const {
  return find_bad_pivot(*owner(), pivots(), finite_fault_, fault_code_);
}

pivot_finding factors::first_fault() {
  if (first_fault_) return *first_fault_;
  check_single_copy();
  return first_fault_.emplace(earlier_of(missing_, bad_pivot()));
}

pivot_status factors::status() {
  check_single_copy();
  return status_of_pivots(*owner(), pivots(), finite_fault_, missing_);
}

extent factors::bytes() const {
  extent total = origin_.bytes() + bytes_of(pivots_) + bytes_of(fault_code_);
  for (const part& p : parts_) {
    total += p.entries.bytes();
    if (p.transpose) total += p.transpose->first.bytes() + p.transpose->second.bytes();
  }
  for (const compact_triangle& t : single_) total += t.bytes();
  return total;
}

double factors::work() const {
  extent total = pivots().rows;
  for (const part& p : parts_) total += p.entries.values().rows;
  return static_cast<double>(total);
}

}  // namespace clsolve::detail
