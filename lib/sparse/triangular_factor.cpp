#include "sparse/factors.hpp"
#include "sparse/sparse_solve.hpp"

namespace clsolve::detail {
namespace {

class triangular_factor final : public checked_factors {
 public:
  triangular_factor(executor& exec, const csr_ref& a, const pattern& analysed, triangle part)
      : checked_factors(exec, a, analysed, part.unit),
        triangle_(exec, a.values.type, analysed, part.upper) {}

 private:
  void compute(executor& exec, const matrix_ref& values) override {
    triangle_.entries.gather(exec, values);
  }
  void solve(executor& exec, const matrix_ref& b, const matrix_ref& x) const override {
    triangle_.solve(exec, pivots(), b, x);
  }

  sparse_triangle triangle_;
};

}  // namespace

std::shared_ptr<factors> make_triangular_factor(executor& exec, const csr_ref& a, triangle part) {
  auto result = std::make_shared<triangular_factor>(exec, a, pattern(exec, a), part);
  result->refresh(a.values);
  return result;
}

}  // namespace clsolve::detail
