#include <clsolve/schur.hpp>
#include <clsolve/solver.hpp>

#include "bench/direct/contender.hpp"

namespace clsolve::bench {
namespace {

const context& shared_context() {
  static const context ctx = context::create_default();
  return ctx;
}

/// It solves as a `solver` does, which is not told the kind.
template <class T>
class clsolve_contender final : public contender<T> {
 public:
  clsolve_contender(const direct_problem<T>& p, const solver_options& options)
      : p_(p),
        solver_(
            ctx_,
            compressed_arrays<T>{p.a.rows(), p.a.cols(), std::ssize(p.a.values()),
                                 p.a.offsets().data(), p.a.columns().data(), p.a.values().data()},
            options) {}

  void factor_again() override { solver_.refresh_values(p_.a.values()); }
  void solve(const std::vector<T>& b, std::vector<T>& x) override {
    for (const solver_report& report :
         solver_.solve_columns(b.data(), x.data(), p_.a.rows(), std::ssize(b) / p_.a.rows()))
      if (!report.ok()) throw std::runtime_error(report.message());
  }

  std::vector<T> complement(const std::vector<std::int32_t>& kept) override {
    const schur_complement<T> made(ctx_, p_.a, kept, options_);
    buffer<T> s(ctx_, made.size() * made.size());
    (void)made.copy_to(s.matrix(made.size(), made.size(), layout::row_major));
    return s.read();
  }

  std::optional<double> factorizations_for_diagonal() override {
    direct_factors<T> factors(direct_analysis<T>(ctx_, p_.a, options_));
    const buffer<T> values(ctx_, p_.a.values());
    buffer<T> diagonal(ctx_, p_.a.rows());
    double factoring = HUGE_VAL;
    double inverting = HUGE_VAL;
    for (int round = 0; round < 2; ++round) {
      factoring = std::min(factoring, seconds_of([&] { factors.refactor(values), ctx_.finish(); }));
      inverting =
          std::min(inverting, seconds_of([&] { (void)factors.inverse_diagonal(diagonal); }));
    }
    std::vector<T> column(static_cast<std::size_t>(p_.a.rows()));
    column[0] = 1;
    solve(std::vector(column), column);
    if (std::abs(diagonal.read()[0] - column[0]) > 1e-4 * std::abs(column[0]))
      throw std::runtime_error("the inverse's diagonal is wrong");
    return inverting / factoring;
  }

 private:
  const context& ctx_ = shared_context();
  const direct_problem<T>& p_;
  direct_options options_{.kind = p_.kind, .mirror = mirroring::symmetric};
  solver<T> solver_;
};

}  // namespace

template <class T>
contender_ref<T> make_clsolve(const direct_problem<T>& p, int setting) {
  solver_options options{solver_method::direct};
  if (setting == 1) options.single_precision = false;
  if (setting == 2) options = {.multigrid = p.hints};
  return std::make_unique<clsolve_contender<T>>(p, options);
}
CLSOLVE_INSTANTIATE_CONTENDER(make_clsolve)

}  // namespace clsolve::bench
