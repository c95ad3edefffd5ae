#include <clsolve/condition.hpp>
#include <clsolve/dense.hpp>

#include "blas/vector.hpp"
#include "solver/approximate_inverse.hpp"

#include <cmath>

namespace clsolve::detail {
namespace {

class dense_inverse final : public approximate_inverse {
 public:
  dense_inverse(executor& exec, system_matrix& a, const solver_step& step)
      : exec_(exec),
        a_(a),
        cholesky_(step.method == solver_method::cholesky),
        values_(exec, type_of(a.host()), a.facts().size * a.facts().size),
        swaps_(exec, element_type::int32, a.facts().size),
        factors_{values_.ref().memory, values_.ref().type, a.facts().size, a.facts().size, 1,
                 a.facts().size} {
    if (step.match) maps_.emplace(exec, factors_.type, a.matching());
    refresh();
  }

  void refresh() override {
    std::visit(
        [&](const auto& m) {
          if (maps_)
            return upload(exec_, maps_->by().matrix(m).to_dense().values().data(), values_.ref());
          upload(exec_, m.is_dense() ? m.values().data() : m.to_dense().values().data(),
                 values_.ref());
        },
        a_.host());
    const double norm = one_norm(exec_, factors_);
    const pivot_status status =
        cholesky_ ? cholesky_factor(exec_, factors_, {}) : lu_factor(exec_, factors_, swaps_.ref());
    fault_ = status.ok() ? std::nullopt : std::optional(status.message(a_.numbering()));
    estimate_.reset();
    if (status.fault() == pivot_fault::zero_pivot) estimate_ = 0;
    if (status.ok() && std::isfinite(norm))
      estimate_ = cholesky_ ? cholesky_reciprocal_condition(exec_, factors_, {}, norm)
                            : lu_reciprocal_condition(exec_, factors_, norm);
  }

  std::optional<std::string> fault() const override { return fault_; }
  /// Bad scaling alone can make the estimate tiny.
  bool shows_singular() const override {
    return (maps_ || !a_.facts().badly_scaled) && estimate_.value_or(1) < epsilon_of(factors_.type);
  }
  std::optional<double> reciprocal_condition() const override { return estimate_; }

  operator_ref as_operator() const override {
    const auto solve = [this](const context& /*the solver's own*/, const matrix_ref& b,
                              const matrix_ref& x) {
      if (maps_)
        return maps_->solve(exec_, b, x, [this](const matrix_ref& y) { solve_in_place(y); });
      assign(exec_, b, x);
      solve_in_place(x);
    };
    return {factors_.rows, factors_.rows, solve, nullptr};
  }

 private:
  void solve_in_place(const matrix_ref& x) const {
    if (cholesky_) return cholesky_solve(exec_, factors_, {}, x);
    lu_solve(exec_, factors_, swaps_.ref(), x, operation::plain);
  }

  executor& exec_;
  const system_matrix& a_;
  bool cholesky_;
  device_array values_;
  device_array swaps_;
  matrix_ref factors_;
  std::optional<preparation_maps> maps_;
  std::optional<std::string> fault_;
  std::optional<double> estimate_;
};

}  // namespace

std::unique_ptr<approximate_inverse> make_dense_inverse(const context& ctx, system_matrix& a,
                                                        const solver_step& step, extent bytes) {
  // The factorization's workspace is within a quarter of the matrix.
  const auto n = static_cast<double>(a.facts().size);
  const double needed = std::min(1.25 * n * n * size_of(type_of(a.host())), 0x1p62);
  spend(bytes, static_cast<extent>(needed), "a dense factorization");
  return std::make_unique<dense_inverse>(ctx.executor(), a, step);
}

}  // namespace clsolve::detail
