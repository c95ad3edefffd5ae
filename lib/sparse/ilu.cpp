#include "sparse/factors.hpp"
#include "sparse/sparse_solve.hpp"

namespace clsolve::detail {
namespace {

/// L has a unit diagonal, and the pivots are U's.
class ilu_factors final : public checked_factors {
 public:
  ilu_factors(executor& exec, const csr_ref& a, const pattern& analysed,
              index_list upper_slots = {})
      : checked_factors(exec, a, analysed, false),
        l_(exec, a.values.type, analysed, false),
        u_(exec, a.values.type, analysed, true, &upper_slots),
        u_slots_(upload(exec, upper_slots)) {}

 private:
  void compute(executor& exec, const matrix_ref& values) override {
    l_.entries.gather(exec, values);
    u_.entries.gather(exec, values);
    // A row of the factorization needs the same earlier rows as it does in the solve with L.
    for (const stage& s : l_.stages)
      exec.launch(
          {family::ilu, values.type}, "ilu", sparse_triangle::groups(exec, s, 1),
          {l_.bounds, s.first, s.parts, 1, l_.order, l_.starts, l_.columns, l_.entries.values(),
           u_.order, u_.starts, u_.columns, u_.entries.values(), u_slots_, pivots()});
  }

  void solve(executor& exec, const matrix_ref& b, const matrix_ref& x) const override {
    l_.solve(exec, nullptr, b, x);
    u_.solve(exec, pivots(), x, x);
  }

  sparse_triangle l_;
  sparse_triangle u_;
  device_array u_slots_;
};

}  // namespace

std::shared_ptr<factors> make_ilu_factors(executor& exec, const csr_ref& a) {
  auto result = std::make_shared<ilu_factors>(exec, a, pattern(exec, a));
  result->refresh(a.values);
  return result;
}

}  // namespace clsolve::detail
