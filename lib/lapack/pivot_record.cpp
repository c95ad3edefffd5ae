#include "lapack/pivot_record.hpp"

#include <clsolve/dense.hpp>

#include "codegen/lapack_families.hpp"
#include "core/fail.hpp"
#include "runtime/launch.hpp"
#include "runtime/transfer.hpp"
#include "runtime/validation.hpp"

#include <algorithm>

namespace clsolve::detail {
namespace {

constexpr std::uint32_t no_fault = std::numeric_limits<std::uint32_t>::max();

void note_faults(executor& exec, const matrix_ref& pivots, pivot_fault finite_fault, cl_mem codes,
                 extent first) {
  if (pivots.empty()) return;
  require(pivots.rows <= max_index, "a matrix can have at most {} pivots", max_index);
  launch(
      exec, {families::check_diagonal, pivots.type}, "check_diagonal",
      {groups_for(exec, families::check_diagonal, pivots.rows * pivots.count), 1, 1},
      {pivots, pivots.rows, pivots.count, finite_fault == pivot_fault::not_positive, codes, first});
}

}  // namespace

pivot_finding decoded_fault(std::uint32_t code, pivot_fault finite_fault) {
  if (code == no_fault) return {};
  return {code % 2 == 1 ? pivot_fault::not_finite : finite_fault, code / 2};
}

pivot_record::pivot_record(executor& exec, extent members, pivot_fault finite_fault)
    : exec_(exec.shared_from_this()), members_(members), finite_fault_(finite_fault) {
  require(members <= max_index, "a batch with a status can have at most {} members", max_index);
  codes_.assign(to_size(members), no_fault);
  codes_on_device_ = {exec, element_type::uint32, members, codes_.data()};
}

pivot_record::pivot_record(pivot_finding known)
    : members_(1), finite_fault_(known.fault), known_(known), codes_{no_fault} {}

void pivot_record::check(const matrix_ref& pivots, extent first_member) {
  note_faults(*exec_, pivots, finite_fault_, memory(), first_member);
}

pivot_finding earlier_of(const pivot_finding& first, const pivot_finding& second) {
  return first.row >= 0 && (second.row < 0 || first.row <= second.row) ? first : second;
}

pivot_finding find_bad_pivot(executor& exec, const matrix_ref& pivots, pivot_fault finite_fault,
                             const device_array& code) {
  upload(exec, &no_fault, code.ref());
  note_faults(exec, pivots, finite_fault, code.ref().memory, 0);
  return decoded_fault(download<std::uint32_t>(exec, code.ref())[0], finite_fault);
}

pivot_status status_of_pivots(executor& exec, const matrix_ref& pivots, pivot_fault finite_fault,
                              const pivot_finding& known) {
  const auto record = std::make_shared<pivot_record>(exec, 1, finite_fault);
  record->check(pivots);
  record->note(known);
  return pivot_status(record);
}

void pivot_record::fetch() {
  if (!exec_) return;
  download(*exec_, codes_on_device_.ref(), codes_.data());
  codes_on_device_ = {};
  exec_.reset();
  const auto bad = std::ranges::find_if(codes_, [](auto code) { return code != no_fault; });
  if (bad != codes_.end()) first_failure_ = bad - codes_.begin();
}

pivot_finding pivot_record::of(extent member) {
  require_member(member, members_);
  fetch();
  return earlier_of(known_, decoded_fault(codes_[to_size(member)], finite_fault_));
}

extent pivot_record::first_failure() {
  fetch();
  return known_.row >= 0 ? 0 : first_failure_;
}

pivot_status check_diagonal(executor& exec, const matrix_ref& a, triangle part) {
  check_input(exec, a, "the triangle", batch_kind::of_any_size);
  const auto record = std::make_shared<pivot_record>(exec, a.count, pivot_fault::zero_pivot);
  if (part.unit || a.empty()) return pivot_status(record);
  if (is_varied(a)) {
    launch(exec, {families::check_diagonal, a.type}, "check_member_diagonal",
           {.work = work_of(element_work, a.rows, a.count)}, {a, a.rows, a.cols, record->memory()});
  } else {
    record->check(diagonal_of(a));
  }
  return pivot_status(record);
}

}  // namespace clsolve::detail
