#include "krylov/inverse.hpp"

#include "krylov/steps.hpp"

namespace clsolve::detail {

krylov_run krylov_inverse::solve(const matrix_ref& r, double norm, const work_vector& d,
                                 extent limit, const proceeding& proceed) {
  // The scale keeps the method's squares in range.
  krylov_run run{.scale = power_of_two_near(norm, r.type)};
  const work_vector scaled(exec_, r.type, r.rows);
  axpby(exec_, 1 / run.scale, r, 0, scaled.ref());
  set_zero(exec_, d.ref());

  const auto note = [&](std::optional<double> residual) {
    if (residual) run.reduction = *residual * (run.scale / norm);
    run.is_finite = std::isfinite(run.reduction);
    run.has_diverged = run.reduction * epsilon_of(r.type) > 1;
    return proceed(run.reduction) && run.is_finite && !run.has_diverged;
  };
  constexpr std::array runners{run_cg, run_bicgstab, run_gmres, run_minres};
  run.end = runners.at(static_cast<std::size_t>(settings_.method))(
      {exec_, *a_, *m_, scaled, d, broke_down_, limit, std::min(settings_.restart, limit),
       settings_.flexible, note, run.gain});
  // GMRES's last solve with the preconditioner comes after its last residual.
  run.is_finite = run.is_finite && std::isfinite(nrm2(exec_, a_->ranks(), d.ref()));
  if (run.has_diverged) run.end = cycle_end::breakdown;
  broke_down_ = run.end == cycle_end::breakdown;
  return run;
}

}  // namespace clsolve::detail
