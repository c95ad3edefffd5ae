#include "solver/attempt.hpp"

#include "blas/reductions.hpp"
#include "core/fail.hpp"
#include "krylov/refinement.hpp"
#include "krylov/weighted_system.hpp"
#include "solver/forward_error.hpp"
#include "solver/pace.hpp"
#include "solver/regularity.hpp"

namespace clsolve::detail {
namespace {

/// Complete factors that need more refinement than this are not accurate enough to be worth it.
constexpr extent most_refinements = 100;
/// After this many, it is quicker to factor in another way first.
constexpr extent quick_refinements = 10;

/// The caller's tolerances and restart, with no callback.
krylov_options limited(krylov_options options, bool guessed, extent iterations) {
  options.max_iterations = iterations;
  options.use_initial_guess = guessed;
  options.progress = nullptr;
  options.flexible = true;
  return options;
}

refinement_help help_from(solver_state& s, bool direct) {
  system_matrix& a = s.matrix;
  refinement_help help{.direct = direct, .badly_scaled = a.facts().badly_scaled};
  help.exact_residual = std::bind_front(&system_matrix::exact_residual, &a);
  help.floors = std::bind_front(&system_matrix::floors, &a);
  help.residual_where_terms_cancel = [&s, &a, direct](const row_sizes& rows, const matrix_ref& x) {
    return residual_where_terms_cancel(a.host(), download_moduli(s.ctx.executor(), x), rows,
                                       a.noise_floors(rows, x), epsilon_of(x.type), direct);
  };
  return help;
}

class attempt {
 public:
  attempt(solver_state& s, active_step& with, const attempt_terms& terms)
      : s_(s), with_(with), terms_(terms) {}

  attempt_end run() {
    if (!iterative_ && !terms_.is_presolved) solve_outright(s_, s_.b.ref(), s_.x.ref());
    if (s_.options.estimate_error) estimator_.emplace(s_, with_, m_);
    end_.summary = iterative_ ? solve(terms_.guessed, terms_.sensitivity) : refine();
    solve_outcome& outcome = end_.summary.outcome;
    if (solve_report(end_.summary).ok()) {
      if (estimator_) estimate_and_sharpen(*estimator_);
    } else if (cancelled_) {
      outcome = solve_outcome::cancelled;
    } else if (outcome == solve_outcome::cancelled) {
      outcome = solve_outcome::stagnation;
      end_.slow = true;
      end_.reason = fmt::format("too slow: {}", residual_in_words());
    } else if (outcome == solve_outcome::iteration_limit && watch_.has_stalled()) {
      end_.stalled = true;
      end_.reason = fmt::format("it had stalled: {}", residual_in_words());
    }
    return end_;
  }

 private:
  /// After complete factors, GMRES refines x only if it has to. That is cheap, and on a sensitive
  /// system the tolerance leaves x far from right. So the rows go six digits further if they can.
  solve_summary refine() {
    const double tolerance = terms_.options.relative_tolerance.value_or(default_tolerance(type_));
    const double further = std::min(1e6, tolerance / (50 * epsilon_of(type_)));
    if (std::isinf(terms_.error_goal) || further <= 1) return solve(true, terms_.sensitivity);
    solve_summary strict = solve(true, 10 * further);
    end_.sensitivity = terms_.sensitivity;
    if (solve_report(strict).ok() || strict.worst_row_error == 0 || cancelled_) return strict;
    end_.is_rough = true;
    return solve(true, terms_.sensitivity);
  }

  solve_summary solve(bool guessed, double sensitivity) {
    refinement_help help = help_from(s_, !iterative_);
    help.sensitivity = sensitivity;
    // Single precision's default tolerance is a hundred epsilons, and a few iterations more are
    // cheap.
    const krylov_options& given = terms_.options;
    if (!is_double(type_) && !given.relative_tolerance && given.absolute_tolerance == 0)
      help.aim = default_tolerance(type_) / 10;
    help.on_run = [&](double goal) {
      watch_goal(goal);
      // A method that has just met one goal gets as long again for the next.
      grace_ = 2 * iterations_;
    };
    // Complete factors prove a matrix regular in less time than the host takes to look at x.
    help.is_surely_regular = [&] { return s_.only_corrects || (!iterative_ && is_regular(2)); };
    if (estimator_) help.on_end = std::bind_front(&error_estimator::note, &*estimator_);

    refinement_end end = solve_and_refine(method_, problem(), watched(given, guessed), help);
    end_.sensitivity = end.sensitivity;
    solve_outcome& outcome = end.summary.outcome;
    // Running out of refinements is not the caller's limit.
    if (outcome == solve_outcome::iteration_limit && allowed_ < terms_.iterations_left)
      outcome = solve_outcome::stagnation;
    outcome = verdict(end.found, end.tolerance, type_, outcome, [&] {
      const extent spent = terms_.iterations_before + iterations_;
      if (has_grown_along_null_vectors()) return false;
      if (is_regular(is_hasty_ ? quick_refinements : std::max(4 * spent, most_refinements)))
        return true;
      end_.reason = "it cannot solve for a random right-hand side";
      return false;
    });
    return end.summary;
  }

  /// The error falls with the residual, until that is all rounding.
  void estimate_and_sharpen(error_estimator& estimator) {
    constexpr int most_rounds = 3;
    solve_summary& now = end_.summary;
    const auto estimate = [&] {
      const extent spent = std::max(terms_.iterations_before + iterations_, with_.iterations);
      return estimator.estimate(now, iterations_,
                                for_checks(iterative_ ? 2 * spent + 50 : quick_refinements));
    };
    now.forward_error = estimate();
    for (int round = 0; round < most_rounds; ++round) {
      const double error = now.forward_error.value_or(0);
      if (error <= terms_.error_goal || now.relative_residual <= 4 * now.rounding || cancelled_)
        return;
      const work_vector kept(exec_, type_, s_.x.ref().rows);
      assign(exec_, s_.x.ref(), kept.ref());
      krylov_options deeper = watched({.restart = terms_.options.restart}, true);
      deeper.relative_tolerance =
          std::max(now.relative_residual * terms_.error_goal / (5 * error), now.rounding);
      watch_goal(*deeper.relative_tolerance);
      grace_ = 2 * iterations_;
      (void)run_with_restarts(method_, problem(), deeper,
                              work_vector(exec_, type_, kept.ref().rows));
      const solve_summary sharper = solve(true, terms_.sensitivity);
      if (!solve_report(sharper).ok() || sharper.relative_residual > now.relative_residual / 2) {
        end_.reason.clear();
        return assign(exec_, kept.ref(), s_.x.ref());
      }
      now = sharper;
      now.forward_error = estimate();
    }
  }

  krylov_problem problem() const { return {exec_, a_, m_, s_.b.ref(), s_.x.ref()}; }

  /// The residuals of CG and MINRES can stay level for long while the error falls.
  void watch_goal(double goal) { watch_ = pace(goal, needs_symmetry(method_) ? 2 : 10); }

  /// For iterations that count.
  krylov_options watched(const krylov_options& given, bool guessed) {
    krylov_options options = limited(given, guessed, allowed_ - iterations_);
    options.progress = [this](const solve_progress& now) {
      ++iterations_;
      if (!keep_going(now.relative_residual())) return false;
      watch_.note(now.relative_residual());
      return !gives_up();
    };
    return options;
  }

  /// For those on another right-hand side, which do not.
  krylov_options for_checks(extent iterations) {
    krylov_options options = limited({.restart = terms_.options.restart}, false, iterations);
    options.progress = [this](const solve_progress& /*now*/) { return keep_going({}); };
    return options;
  }

  bool gives_up() const {
    if (!iterative_) return is_hasty_ && iterations_ > quick_refinements;
    if (with_.patient || iterations_ <= grace_) return false;
    const double remaining = watch_.remaining();
    return watch_.has_blown_up() || remaining > static_cast<double>(terms_.iterations_left) ||
           !terms_.is_worth_finishing(static_cast<double>(iterations_), remaining);
  }

  /// A tiny pivot can add so much along them that one projection leaves a great deal.
  bool has_grown_along_null_vectors() {
    const null_space* null = s_.matrix.null_vectors();
    if (null == nullptr) return false;
    const work_vector rest(exec_, type_, s_.x.ref().rows);
    null->onto_complement()->apply(exec_, s_.x.ref(), rest.ref());
    return 100 * nrm2(exec_, rest.ref()) < nrm2(exec_, s_.x.ref());
  }

  bool is_regular(extent iterations) {
    if (!s_.only_corrects && !s_.matrix.is_known_regular() &&
        solves_random_systems(method_, exec_, s_.matrix, m_, for_checks(iterations)))
      s_.matrix.note_regular();
    return s_.only_corrects || s_.matrix.is_known_regular();
  }

  bool keep_going(std::optional<double> residual) {
    cancelled_ = cancelled_ || !terms_.keep_going(residual);
    return !cancelled_;
  }

  std::string residual_in_words() const {
    const solve_summary& s = end_.summary;
    return s.worst_row_error > s.relative_residual
               ? fmt::format("a row's residual was {:.1e} of its size", s.worst_row_error)
               : fmt::format("the relative residual was {:.1e}", s.relative_residual);
  }

  solver_state& s_;
  active_step& with_;
  const attempt_terms& terms_;
  executor& exec_ = s_.ctx.executor();
  element_type type_ = s_.b.ref().type;
  bool iterative_ = is_iterative(with_.step.method);
  /// Whether another sparse factorization is there to follow this one.
  bool is_hasty_ = is_sparse_direct(with_.step.method) && !with_.patient &&
                   with_.step.preconditioner == preconditioner_kind::ic;
  krylov_method method_ = entry_of(with_.step.method).iteration;
  operator_ref a_ = s_.matrix.on_device().as_operator();
  operator_ref m_ = with_.inverse->in_complement();
  extent allowed_ =
      iterative_ ? terms_.iterations_left : std::min(terms_.iterations_left, most_refinements);

  std::optional<error_estimator> estimator_;
  pace watch_{0, 0};
  extent iterations_ = 0;
  /// The iteration until which it is not left for being slow.
  extent grace_ = 0;
  bool cancelled_ = false;
  attempt_end end_;
};

}  // namespace

attempt_end attempt_solve(solver_state& state, active_step& with, const attempt_terms& terms) {
  return attempt(state, with, terms).run();
}

solve_summary judge_start(solver_state& s, const krylov_options& options) {
  const extent n = s.b.ref().rows;
  refinement_end end =
      solve_and_refine(krylov_method::cg,
                       {s.ctx.executor(), s.matrix.on_device().as_operator(), identity_operator(n),
                        s.b.ref(), s.best.ref()},
                       limited(options, options.use_initial_guess, 0), help_from(s, false));
  end.summary.outcome =
      verdict(end.found, end.tolerance, s.b.ref().type, solve_outcome::iteration_limit,
              [&] { return s.matrix.is_known_regular(); });
  // Only a b that is zero leaves nothing to round.
  if (end.summary.relative_residual == 0 && end.summary.rounding == 0)
    end.summary.forward_error = 0;
  return end.summary;
}

}  // namespace clsolve::detail
