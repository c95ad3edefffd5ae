#include "solver/attempt.hpp"

#include "core/fail.hpp"
#include "krylov/refinement.hpp"
#include "solver/constraints.hpp"
#include "solver/direct_step.hpp"
#include "solver/pace.hpp"
#include "solver/regularity.hpp"

namespace clsolve::detail {
namespace {

/// Complete factors that need more refinement than this are not accurate enough to be worth it.
constexpr extent most_refinements = 100;

/// The caller's tolerances and restart, with no callback.
krylov_options limited(krylov_options options, bool guessed, extent iterations) {
  options.max_iterations = iterations;
  options.use_initial_guess = guessed;
  options.progress = nullptr;
  options.flexible = true;
  return options;
}

refinement_help help_from(automatic_solver& s, bool direct) {
  system_matrix& a = s.matrix;
  const executor& exec = s.ctx.executor();
  refinement_help help{.direct = direct, .badly_scaled = a.facts().badly_scaled};
  help.exact_residual = [&a](const matrix_ref& b, const matrix_ref& x, const matrix_ref& r) {
    return a.exact_residual(b, x, r);
  };
  const auto noise_floors = [&a, &exec](const row_sizes& rows, const matrix_ref& x) {
    return a.facts().full_diagonal
               ? list<double>::filled(x.rows)
               : floors_at_rest(a.host(), a.fields(), download_moduli(exec, x), rows);
  };
  help.floors = [&a, noise_floors](const row_sizes& rows, const matrix_ref& x) {
    list<double> floors = a.fields().tail_floors(rows);
    std::ranges::transform(floors, noise_floors(rows, x), floors.begin(), std::ranges::max);
    return floors;
  };
  help.residual_where_terms_cancel = [&a, &exec, noise_floors, direct](const row_sizes& rows,
                                                                       const matrix_ref& x) {
    return residual_where_terms_cancel(a.host(), download_moduli(exec, x), rows,
                                       noise_floors(rows, x), direct);
  };
  return help;
}

class attempt {
 public:
  attempt(automatic_solver& s, const active_step& with, const attempt_terms& terms)
      : s_(s), with_(with), terms_(terms) {}

  attempt_end run() {
    const refinement_end solved = solve();
    end_.summary = solved.summary;
    end_.sensitivity = solved.sensitivity;
    solve_outcome& outcome = end_.summary.outcome;
    // Running out of refinements is not the caller's limit.
    if (outcome == solve_outcome::iteration_limit && allowed_ < terms_.iterations_left)
      outcome = solve_outcome::stagnation;
    outcome = verdict(solved.found, solved.tolerance, type_, outcome, [&] { return is_regular(); });

    if (cancelled_ && !solve_report(end_.summary).ok()) {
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
  /// Complete factors solve the system outright, and GMRES refines that only if it has to.
  refinement_end solve() {
    if (is_sparse_direct(with_.step.method)) {
      solve_with_fronts(s_.ctx.executor(), with_.inverse->of_factored(),
                        with_.inverse->factored().csr(), s_.b.ref(), s_.x.ref());
    } else if (!iterative_) {
      m_->apply(s_.ctx.executor(), s_.b.ref(), s_.x.ref());
    }
    refinement_help help = help_from(s_, !iterative_);
    help.sensitivity = terms_.sensitivity;
    // Single precision's default tolerance is a hundred epsilons, and a few iterations more are
    // cheap.
    const krylov_options& given = terms_.options;
    if (!is_double(type_) && !given.relative_tolerance && given.absolute_tolerance == 0)
      help.aim = default_tolerance(type_) / 10;
    help.on_run = [&](double goal) {
      watch_ = pace(std::min(patience_for(s_.b.ref().rows), terms_.iterations_left), goal);
      // A method that has just met one goal gets as long again for the next.
      grace_ = 2 * iterations_;
    };

    krylov_options options = limited(given, terms_.guessed, allowed_);
    options.progress = [&](const solve_progress& now) {
      if (!keep_going(now.relative_residual())) return false;
      watch_.note(now.relative_residual());
      iterations_ = now.iteration();
      return !iterative_ || with_.patient || iterations_ <= grace_ || !watch_.is_hopeless();
    };
    return solve_and_refine(method_, {s_.ctx.executor(), a_, m_, s_.b.ref(), s_.x.ref()}, options,
                            help);
  }

  bool is_regular() {
    if (s_.matrix.is_known_regular()) return true;
    const extent spent = terms_.iterations_before + iterations_;
    krylov_options options =
        limited({.restart = terms_.options.restart}, false, std::max(4 * spent, most_refinements));
    options.progress = [&](const solve_progress& /*of another system*/) { return keep_going({}); };
    if (solves_random_systems(method_, s_.ctx.executor(), s_.matrix, m_, options))
      s_.matrix.note_regular();
    if (!s_.matrix.is_known_regular()) end_.reason = "it cannot solve for a random right-hand side";
    return s_.matrix.is_known_regular();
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

  automatic_solver& s_;
  const active_step& with_;
  const attempt_terms& terms_;
  element_type type_ = s_.b.ref().type;
  bool iterative_ = is_iterative(with_.step.method);
  krylov_method method_ = entry_of(with_.step.method).iteration;
  operator_ref a_ = s_.matrix.on_device().as_operator();
  operator_ref m_ = with_.inverse->of_system();
  extent allowed_ =
      iterative_ ? terms_.iterations_left : std::min(terms_.iterations_left, most_refinements);

  pace watch_{0, 0};
  extent iterations_ = 0;
  /// The iteration until which it is not left for being slow.
  extent grace_ = 0;
  bool cancelled_ = false;
  attempt_end end_;
};

}  // namespace

attempt_end attempt_solve(automatic_solver& solver, const active_step& with,
                          const attempt_terms& terms) {
  return attempt(solver, with, terms).run();
}

solve_summary judge_start(automatic_solver& s, const krylov_options& options) {
  const extent n = s.b.ref().rows;
  refinement_end end =
      solve_and_refine(krylov_method::cg,
                       {s.ctx.executor(), s.matrix.on_device().as_operator(), identity_operator(n),
                        s.b.ref(), s.best.ref()},
                       limited(options, options.use_initial_guess, 0), help_from(s, false));
  end.summary.outcome =
      verdict(end.found, end.tolerance, s.b.ref().type, solve_outcome::iteration_limit,
              [&] { return s.matrix.is_known_regular(); });
  return end.summary;
}

}  // namespace clsolve::detail
