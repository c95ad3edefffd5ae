#include "bench/direct/contender.hpp"

namespace clsolve::bench {
namespace {

const context& shared_context() {
  static const context ctx = context::create_default();
  return ctx;
}

template <class T>
class clsolve_contender final : public contender<T> {
 public:
  explicit clsolve_contender(const direct_problem<T>& p)
      : p_(p),
        factors_(direct_analysis<T>(ctx_, p.a, {.kind = p.kind, .mirror = mirroring::symmetric})) {}

  void factor_again() override {
    factors_.refresh(buffer<T>(ctx_, p_.a.values()));
    factors_.status().require_ok();
  }
  void solve(const std::vector<T>& b, std::vector<T>& x) override {
    const buffer<T> given(ctx_, b);
    buffer<T> found(ctx_, given.size());
    if (const direct_report report = factors_.solve(given, found); !report.ok())
      throw std::runtime_error(report.reason());
    x = found.read();
  }
  std::function<void()> plain_solve(const std::vector<T>& b, std::vector<T>& /*x*/) override {
    b_ = buffer<T>(ctx_, b);
    x_ = buffer<T>(ctx_, b_.size());
    return [this] {
      const std::int64_t n = factors_.size();
      factors_.apply(b_.matrix(n, b_.size() / n, layout::column_major),
                     x_.matrix(n, b_.size() / n, layout::column_major));
      ctx_.finish();
    };
  }
  void fetch(std::vector<T>& x) override { x = x_.read(); }

 private:
  const context& ctx_ = shared_context();
  const direct_problem<T>& p_;
  direct_factors<T> factors_;
  buffer<T> b_{ctx_, 0};
  buffer<T> x_{ctx_, 0};
};

}  // namespace

template <class T>
contender_ref<T> make_clsolve(const direct_problem<T>& p, int /*setting*/) {
  return std::make_unique<clsolve_contender<T>>(p);
}
CLSOLVE_INSTANTIATE_CONTENDER(make_clsolve)

}  // namespace clsolve::bench
