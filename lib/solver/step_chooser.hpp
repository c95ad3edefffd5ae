#pragma once

#include "solver/forecast.hpp"
#include "solver/ladder.hpp"

namespace clsolve::detail {

/// A step that was passed over without being tried.
struct skipped_step {
  solver_step step;
  std::string reason;
  bool for_memory = false;
};

/// What a choice goes by, besides the matrix and the options.
struct choice_terms {
  device_profile profile;
  element_type type = element_type::float64;
  /// The device memory that is left for complete factors.
  extent bytes = std::numeric_limits<extent>::max();
  /// The right-hand sides that are expected, and the digits that this one has to gain.
  double solves = 1;
  double digits = 8;
  /// As for `ladder_for`.
  bool colours_first = false;
  /// It is called during an ordering.
  phase_callback progress = nullptr;
};

/// Picks the step that is predicted to be the quickest of those that have not been tried. It orders
/// the matrix to find what factors would cost only when that is worth its own cost. It does not
/// touch the device, and throws `error_code::cancelled` if the callback asks for that.
class step_chooser {
 public:
  struct choice {
    solver_step step;
    /// Whether it gets as many iterations as it takes, since nothing better is left.
    bool patient = false;
    std::string rationale = {};
  };

  step_chooser(matrix_analysis& matrix, const solver_options& options, choice_terms terms);

  /// When the steps run out, the best of those that were only too slow comes once more.
  std::optional<choice> next();
  /// The next factorization, after a step that left x inaccurate. After an iteration it may take
  /// ten times as long as that did.
  std::optional<choice> for_accuracy(const solver_step& step, double iterations);
  /// A factorization, if it would repay itself beside a step that is set up and takes this many
  /// iterations. With `changing`, each solve has new values.
  std::optional<choice> instead_of(const solver_step& step, double iterations, bool changing);
  /// Whether an iteration that is predicted to need `remaining` more should go on.
  bool is_worth_finishing(const solver_step& step, double done, double remaining);

  void note_tried(const solver_step& step);
  /// Makes all the steps available again.
  void forget_tried();
  void note_slow(const solver_step& step, double residual);
  void note_out_of_memory(const solver_step& step, std::string reason);

  const std::vector<skipped_step>& skipped() const { return skipped_; }

 private:
  struct slow_step {
    solver_step step;
    double residual;
  };

  std::vector<rung>& untried();
  bool would_repeat(const solver_step& step);
  std::optional<rung> first_such(const std::function<bool(const solver_step&)>& test);
  std::optional<rung> best_iteration();
  std::optional<rung> first_factorization();
  step_cost cost_of_iteration(const solver_step& step) const;
  std::optional<step_cost> cost_of_factors(const rung& r, bool exact);
  std::optional<step_cost> factors_below(const std::function<double(const step_cost&)>& total,
                                         double rival);
  choice take(const solver_step& step, std::string rationale);

  matrix_analysis& matrix_;
  const solver_options& options_;
  choice_terms terms_;
  forecast forecast_;
  bool free_;
  /// It is made when it is first needed, since most solves keep their step.
  std::optional<std::vector<rung>> untried_;
  std::vector<solver_step> tried_;
  std::vector<skipped_step> skipped_;
  std::optional<slow_step> best_slow_;
  /// How many times longer than predicted an iteration has turned out to take.
  double setback_ = 1;
  bool has_factored_ = false;
  bool has_ended_ = false;
};

}  // namespace clsolve::detail
