// Frozen: a C++17 program that uses what release 0.3 added to the API.

#include <clsolve/clsolve.hpp>

#include <cmath>
#include <iostream>

namespace {

using namespace clsolve;

bool lists_hold() {
  bool has_cg = false;
  for (const method_description& m : list_methods())
    if (std::string(m.name()) == "cg")
      has_cg = m.method() == solver_method::cg && m.is_iterative() && !m.is_dense() &&
               m.needs_hermitian() && *m.title() != 0;
  bool has_ic = false;
  for (const preconditioner_description& p : list_preconditioners())
    if (std::string(p.name()) == "ic")
      has_ic = p.kind() == preconditioner_kind::ic && p.takes_fill() && !p.is_complete() &&
               p.needs_hermitian() && *p.title() != 0;
  return has_cg && has_ic;
}

bool properties_hold() {
  const matrix_properties p(host_matrix<double>::dense(2, 2, {2, 1, 0, 2}));
  return !p.is_symmetric() && !p.is_hermitian() && !p.is_skew_symmetric() && p.first_unmirrored() &&
         p.lower_bandwidth() == 1 && p.upper_bandwidth() == 0 && p.longest_row() == 2 &&
         p.empty_rows() + p.zero_diagonals() + p.not_finite() == 0 && p.dominant_rows() == 2;
}

bool tuning_holds(device_profile& profile) {
  set_tuning(profile, "task_size", 4096);
  set_tuning(profile, "gemm.group_size", 64);
  for (const tuning_parameter& p : list_tuning(profile))
    if (p.name() == "one_launch")
      return p.value() <= 1 && !p.trials().empty() && p.workload() == tuning_workload::sparse &&
             profile.task_size == 4096;
  return false;
}

bool preconditioners_hold(const context& ctx) {
  csr_matrix<float> a(ctx, host_matrix<float>::dense(2, 2, {8, 2, 2, 8}));
  preconditioner_options options;
  options.fill = 1;
  options.ordering = ordering::reverse_cuthill_mckee;
  options.memory_limit = 1 << 20;
  options.pivot_tolerance = options.pivot_boost = options.shift = 0;
  const buffer<float> b(ctx, {6, 9});
  buffer<float> x(ctx, a.rows());
  for (const char* name : {"none", "jacobi", "ilu", "ic", "lu", "cholesky"})
    if (!cg(ctx, a, make_preconditioner(ctx, name, a, options), b, x).ok()) return false;

  any_preconditioner<float> m = make_preconditioner(ctx, "lu", a.view());
  a.write_values({4, 1, 1, 4});
  m.refresh(a.view().values());
  m.refactor(a.view().values());
  m.transposed().adjoint().apply(b, x);
  const any_preconditioner<float> typed = ilu<float>(ctx, a);
  return std::abs(x.read()[1] - 2) < 1e-5 && m.status().ok() && m.size() == a.cols() &&
         m.shift() == 0 && m.boosted_pivots() == 0 && typed.bytes() > 0 && typed.work() > 0 &&
         a.entries() == 4;
}

}  // namespace

int main() try {
  const device best = find_device();
  context_options options;
  options.timings = true;
  if (!lists_hold() || !properties_hold()) return 1;
  if (!tuning_holds(options.profile.emplace(best.profile()))) return 1;
  const context ctx = context::create(best, options);
  if (!preconditioners_hold(ctx)) return 1;

  const kernel_timing longest = ctx.timings().at(0);
  ctx.reset_timings();
  const bool timed = !longest.name().empty() && longest.launches() > 0 && longest.groups() >= 0 &&
                     longest.seconds() >= 0;
  return timed && ctx.timings().empty() ? 0 : 1;
} catch (const std::exception& e) {
  std::cerr << e.what() << '\n';
  return 1;
}
