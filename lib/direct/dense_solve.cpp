#include <clsolve/dense_solve.hpp>

#include "accuracy/certify.hpp"
#include "blas/trsm.hpp"
#include "core/fail.hpp"
#include "direct/dense_factors.hpp"
#include "operator/matrices.hpp"
#include "runtime/validation.hpp"

namespace clsolve {

dense_report detail::dense_solve(executor& exec, const matrix_ref& a, const matrix_ref& b,
                                 const matrix_ref& x) {
  check_system(exec, a, x);
  require(b.rows == x.rows && b.cols == x.cols, "B is {} by {}, but X is {} by {}", b.rows, b.cols,
          x.rows, x.cols);
  require_same_count(b, x);
  check_input(exec, b, "the right-hand side");
  require_distinct(b, x, "the right-hand side and the solution");
  auto members = list<member_verdict>::filled(x.count);
  if (x.empty()) return dense_report(members);

  // Not from the workspace, which would keep this large array for good.
  const device_array copy(exec, a.type, a.rows * a.cols * a.count);
  const auto lu = std::make_shared<dense_factors>(exec, packed_like(a, copy.ref().memory),
                                                  dense_factorization::equilibrated_lu);
  lu->refresh(a);
  const linear_system system{
      .exec = exec, .a = dense_operator(a), .m = lu, .may_accelerate = x.count == 1};
  std::optional<probe_findings> probed;
  const list<solve_summary> columns =
      certified_solve(system, {b.count == x.count ? b : b.batched(x.count, 0)}, {x},
                      {accuracy_goal::to_rounding(x.type)}, probed);
  for (extent k = 0; k < x.count; ++k) {
    const solve_summary worst = worst_of(columns.range(k * x.cols, (k + 1) * x.cols));
    members[k] = {worst.outcome, worst.forward_error};
    if (lu->status().fault(std::min(k, a.count - 1)) == pivot_fault::zero_pivot)
      members[k] = {solve_outcome::singular, std::nullopt};
  }
  return dense_report(std::move(members));
}

std::int64_t dense_report::worst_member() const noexcept {
  const auto first = [&](auto test) {
    return std::ranges::find_if(members_, test, &detail::member_verdict::outcome);
  };
  auto found = first([](solve_outcome outcome) { return !detail::has_solution(outcome); });
  if (found == members_.end())
    found = first([](solve_outcome outcome) { return outcome != solve_outcome::converged; });
  return found == members_.end() ? -1 : found - members_.begin();
}

std::string dense_report::message(index_base base) const {
  const std::int64_t k = worst_member();
  if (k < 0) return "solved";
  const std::string text =
      fmt::format("member {}: {}", k + detail::first_index(base), detail::describe(outcome(k)));
  const std::optional<double> error = forward_error(k);
  return error ? fmt::format("{}, and {}", text, detail::doubt_in_words("x", *error)) : text;
}

}  // namespace clsolve
