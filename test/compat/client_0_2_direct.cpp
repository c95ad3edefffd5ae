// The sparse direct solver in phases.

#include <clsolve/clsolve.hpp>

#include <cmath>
#include <cstdio>

int main() try {
  using namespace clsolve;
  const context ctx = context::create_default();
  // The lower triangle of [0 2; 2 3].
  const auto a = host_matrix<float>::sparse(2, 2, {{1, 0, 2}, {1, 1, 3}});
  const csr_matrix<float> on_device(ctx, a);
  bool factored = false;
  direct_options options;
  options.kind = factorization::ldl;
  options.mirror = mirroring::hermitian;
  options.order = {1, 0};
  options.match = true;
  options.single_precision = false;
  options.pivot_tolerance = 1e-6;
  options.memory_limit = 1 << 20;
  options.progress = [&](direct_phase phase, double fraction) {
    factored = phase == direct_phase::factorization && fraction == 1;
    return true;
  };
  const direct_analysis<float> analysis(ctx, on_device.view(), options);
  bool right = analysis.entries() == 3 && analysis.flops() > 0 && analysis.peak_bytes() > 0 &&
               !analysis.ordering() && analysis.order().size() == 2;

  direct_factors<float> factors(analysis);
  const buffer<float> values(ctx, std::vector<float>{1, 3});
  factors.refresh(values);
  const buffer<float> b(ctx, std::vector<float>{2, 7});
  buffer<float> x(ctx, 2);
  const direct_report report = factors.transposed().adjoint().solve(b, x);
  right = right && factored && report.ok() && report.reason().empty() && report.refinements() < 3 &&
          report.backward_error() < 1e-5 && std::abs(x.read()[0] - 1) < 1e-5F &&
          factors.inertia().negative() == 1;

  options = {factorization::lu};
  options.ordering = ordering::minimum_degree;
  options.progress = [](direct_phase phase, double) { return phase != direct_phase::analysis; };
  try {
    right = direct_analysis<float>(ctx, a, options).entries() < 0;
  } catch (const error& e) {
    right = right && e.code() == error_code::cancelled;
  }
  right = right && factorization::cholesky != factorization::ldl &&
          ordering::nested_dissection != ordering::natural &&
          preconditioner_kind::ldl != preconditioner_kind::ic;
  return right ? 0 : 1;
} catch (const std::exception& e) {
  std::printf("%s\n", e.what());
  return 1;
}
