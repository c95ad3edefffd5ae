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

factors::factors(executor& exec, const csr_ref& a, const pattern& analysed,
                 pivot_fault finite_fault)
    : operator_base(a.rows, a.rows, exec.shared_from_this()),
      type_(a.values.type),
      entries_(a.entries),
      finite_fault_(finite_fault),
      origin_(exec, analysed),
      fault_code_(exec, element_type::uint32, 1) {}

void factors::add_part(const pattern& analysed, bool upper, bool pivoted) {
  parts_.push_back({{*owner(), type_, analysed, upper}, pivoted});
  if (!pivoted) return;
  pivots_ = {*owner(), type_, rows()};
  if (const std::optional<extent> row = analysed.first_missing_diagonal())
    missing_ = {pivot_fault::missing_diagonal, *row};
}

void factors::refresh(const matrix_ref& values) {
  check_values(*owner(), values, entries_);
  first_fault_.reset();
  compute(values);
  for (const part& p : parts_)
    if (p.transpose)
      p.transpose->first.gather(*owner(), p.transpose->second, p.entries.values(), {});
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
    const pattern flipped = detail::transposed(p.entries.read_pattern(exec));
    sparse_triangle entries(exec, type_, flipped, !p.entries.upper());
    value_map places(exec, flipped);
    // It is kept only once it has its values, since any step may run out of memory.
    entries.gather(exec, places, p.entries.values(), {});
    p.transpose.emplace(std::move(entries), std::move(places));
  }
}

void factors::apply(executor& exec, const matrix_ref& b, const matrix_ref& x) {
  const matrix_ref* from = &b;
  for (const part& p : parts_)
    p.entries.solve(exec, p.pivoted ? pivots().memory : nullptr, *std::exchange(from, &x), x);
}

void factors::apply_transpose(executor& exec, const matrix_ref& b, const matrix_ref& x) const {
  const matrix_ref* from = &b;
  for (std::size_t k = parts_.size(); k-- > 0;)
    if (const part& p = parts_[k]; p.transpose)
      p.transpose->first.solve(exec, p.pivoted ? pivots().memory : nullptr,
                               *std::exchange(from, &x), x);
}

pivot_finding factors::bad_pivot() const {
  return find_bad_pivot(*owner(), pivots(), finite_fault_, fault_code_);
}

pivot_finding factors::first_fault() {
  if (!first_fault_) first_fault_ = earlier_of(missing_, bad_pivot());
  return *first_fault_;
}

pivot_status factors::status() {
  const auto record = std::make_shared<pivot_record>(*owner(), 1, finite_fault_);
  record->check(pivots());
  record->note(missing_);
  return pivot_status(record);
}

extent factors::bytes() const {
  extent total = origin_.bytes() + bytes_of(pivots_) + bytes_of(fault_code_);
  for (const part& p : parts_) {
    total += p.entries.bytes();
    if (p.transpose) total += p.transpose->first.bytes() + p.transpose->second.bytes();
  }
  return total;
}

double factors::work() const {
  extent total = pivots().rows;
  for (const part& p : parts_) total += p.entries.values().rows;
  return static_cast<double>(total);
}

}  // namespace clsolve::detail
