#include "accuracy/refinement.hpp"

#include "blas/reductions.hpp"
#include "operator/matrices.hpp"

namespace clsolve::detail {

void refinement::run(const std::function<list<demand>()>& ask) {
  const int first = x_.is_zero() ? 1 : 0;
  sizes_ = list<double>::filled(x_.columns(), HUGE_VAL);
  for (int round = 0;; ++round) {
    const list<demand> demands = ask();
    if (stopped_) return;
    const index_list chosen = choose_columns(demands);
    const auto count = std::ranges::count(chosen, 1);
    if (count == 0) return;
    if (round - first >= limits_.corrections) return void(stopped_ = solve_outcome::stagnation);
    corrections_ = round + 1 - first;
    if (system_.iteration) {
      iterate_by(demands[0].reduction);
    } else if (krylov_) {
      accelerate();
    } else {
      x_.add_correction(count == x_.columns() ? index_list() : chosen);
      gain_ += 1;
    }
  }
}

/// Has a 1 for each column that gets a correction. If the only column stalls, GMRES takes over.
index_list refinement::choose_columns(const list<demand>& demands) {
  index_list chosen;
  for (extent j = 0; j < demands.count(); ++j) {
    const demand& now = demands[j];
    const bool is_wanted = now.reduction < 1;
    bool goes_on = system_.iteration || now.size <= sizes_[j] / 2;
    if (is_wanted && !goes_on && !now.is_enough && !krylov_ && demands.count() == 1 &&
        system_.may_accelerate && limits_.iterations > 0 && std::isfinite(now.size)) {
      krylov_.emplace(system_.exec, krylov_settings(), product_of(system_.m, system_.a),
                      identity_operator(system_.a->rows()));
      goes_on = true;
    }
    sizes_[j] = goes_on ? now.size : 0;
    chosen.push_back(is_wanted && goes_on ? 1 : 0);
  }
  return chosen;
}

/// A method's own residual drifts from the true one, so it is restarted from that until it is
/// there.
void refinement::iterate_by(double reduction) {
  if (!krylov_)
    krylov_.emplace(system_.exec, system_.iteration.value_or(krylov_settings()), system_.a,
                    system_.m);
  const auto residual = [&] { return x_.figures().correctable; };
  const double target = reduction * residual();
  if (residual() == 0) stopped_ = solve_outcome::stagnation;
  rate_ = {};
  for (bool broke_down = false; residual() > target && !stopped_;) {
    if (iterations_ >= limits_.iterations) return void(stopped_ = solve_outcome::iteration_limit);
    const double before = residual();
    const extent earlier = iterations_;
    const matrix_ref& r = x_.correctable_residual();
    const work_vector d(system_.exec, r.type, r.rows);
    const krylov_run run = run_once(r, before, target, d);
    if (run.is_finite && !run.has_diverged) x_.add(d.ref(), run.scale);
    if (!std::isfinite(residual())) stopped_ = solve_outcome::not_finite;
    if (stopped_ || residual() <= target || iterations_ >= limits_.iterations) continue;
    stopped_ = why_stuck(run, before, iterations_ - earlier,
                         std::exchange(broke_down, run.end == cycle_end::breakdown));
    if (stopped_ && residual() > before) x_.add(d.ref(), -run.scale);
  }
}

/// Nothing if another run is worth making.
std::optional<solve_outcome> refinement::why_stuck(const krylov_run& run, double before,
                                                   extent length, bool broke_down) const {
  const double reduction = x_.figures().correctable / before;
  if (reduction <= 0.5) return std::nullopt;
  if (run.end == cycle_end::breakdown)
    return broke_down ? std::optional(solve_outcome::breakdown) : std::nullopt;
  // Restarted GMRES, or any method near its goal, may gain little, but gains what it claims.
  const bool is_true = run.end == cycle_end::restart || reduction <= 1.25 * run.reduction;
  const extent runs_left = (limits_.iterations - iterations_) / std::max<extent>(length, 1);
  const bool gains = reduction < 0.999 || std::pow(reduction, static_cast<double>(runs_left)) < 0.5;
  return gains && is_true ? std::nullopt : std::optional(solve_outcome::stagnation);
}

/// Carson and Higham's GMRES-IR, which solves M A d = M r. Like a plain correction, it does not
/// depend on the scale of the rows.
void refinement::accelerate() {
  const matrix_ref& z = x_.correction();
  const double norm = nrm2(system_.exec, z);
  if (iterations_ >= limits_.iterations || norm == 0 || !std::isfinite(norm))
    return void(stopped_ = solve_outcome::stagnation);
  const work_vector d(system_.exec, z.type, z.rows);
  const krylov_run run = run_once(z, norm, norm * std::sqrt(epsilon_of(z.type)), d);
  if (run.is_finite) x_.add(d.ref(), run.scale);
}

krylov_run refinement::run_once(const matrix_ref& r, double norm, double target,
                                const work_vector& d) {
  // A run rounds its own vectors, so it cannot gain more digits than they have.
  const double wanted = std::clamp(target / norm, epsilon_of(r.type), 0.9);
  const double residual = x_.figures().correctable;
  const auto proceed = [&](double reduction) {
    rate_.note(reduction * (norm / target));
    ++iterations_;
    if (limits_.keep_going && !limits_.keep_going({iterations_, reduction * residual, rate_}))
      stopped_ = solve_outcome::cancelled;
    return !stopped_ && reduction > wanted && iterations_ < limits_.iterations;
  };
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): both callers have made it.
  const krylov_run run = krylov_->solve(r, norm, d, limits_.iterations - iterations_, proceed);
  if (!run.is_finite) stopped_ = solve_outcome::not_finite;
  if (run.is_finite && !run.has_diverged) gain_ += run.gain;
  return run;
}

}  // namespace clsolve::detail
