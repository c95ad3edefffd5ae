#include "precond/factors.hpp"

namespace clsolve::detail {
namespace {

class triangular_factor final : public factors {
 public:
  triangular_factor(executor& exec, const csr_ref& a, const pattern& analysed, triangle side)
      : factors(exec, a, analysed, pivot_fault::zero_pivot) {
    add_part(analysed, side.upper, !side.unit);
    refresh(a.values);
  }

 private:
  void compute(const matrix_ref& values) override {
    parts()[0].entries.gather(*owner(), origin(), values, pivots().memory);
  }
};

}  // namespace

operator_ref make_triangular_factor(executor& exec, const csr_ref& a, triangle part) {
  return std::make_shared<triangular_factor>(exec, a, read_pattern(exec, a), part);
}

operator_ref make_jacobi(executor& exec, const csr_ref& a) {
  return std::make_shared<triangular_factor>(exec, a, diagonal_part(read_pattern(exec, a)),
                                             triangle{});
}

}  // namespace clsolve::detail
