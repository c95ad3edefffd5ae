#pragma once

#include "accuracy/pace.hpp"
#include "solver/candidates.hpp"
#include "solver/costs.hpp"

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
  /// As for `candidates_for`.
  bool colours_first = false;
  /// It is called during an ordering.
  phase_callback progress = nullptr;
  /// Whether `type` only stands in for double precision, so that no factors are as good as can be.
  bool is_emulated = false;
};

/// Starts with the step that should be the quickest, and changes when what is left of it is
/// predicted to cost more than another. It orders the matrix to find what factors would cost only
/// when that is worth its own cost. It does not touch the device, and throws
/// `error_code::cancelled` if the callback asks for that.
class planner {
 public:
  struct choice {
    solver_step step;
    std::string rationale = {};
  };

  planner(matrix_analysis& matrix, const solver_options& options, choice_terms terms);

  std::optional<choice> next();
  /// A factorization that may do better than a step that found the system ill-conditioned, in this
  /// many iterations. After an iteration it may take ten times as long as that did.
  std::optional<choice> for_accuracy(const solver_step& step, double iterations);
  /// A factorization, if it would repay itself beside a step that is set up and takes this many
  /// iterations. With `changing`, each solve has new values.
  std::optional<choice> instead_of(const solver_step& step, double iterations, bool changing);
  /// Whether an iteration should go on, given its preconditioner's work and the iterations that it
  /// may still have. If not, `next` gives what it is left for, and may come back to it.
  bool is_worth_finishing(const solver_step& step, double work, const pace& rate, extent allowed);

  /// For factors in single precision that `next` has given.
  single_allowance allowance_of(const solver_step& step) const;

  struct reuse_terms {
    /// The cost of the set-up in iterations, or 0 if it is never worth sparing.
    double set_up = 0;
    bool guesses = false;
  };
  /// For a step that has been set up, with this work in its preconditioner.
  reuse_terms reuse_of(const solver_step& step, double work) const;

  /// For a step that has ended, other than by being left.
  void note_tried(const solver_step& step);
  /// Makes all the steps available again.
  void forget_tried();
  void note_out_of_memory(const solver_step& step, std::string reason);

  const std::vector<skipped_step>& skipped() const { return skipped_; }

 private:
  /// An iteration that was left, with the iterations that it was predicted to need.
  struct slow_step {
    solver_step step;
    double remaining;
    double at_best;
  };
  struct offer {
    solver_step step;
    double cost;
  };
  struct priced_step {
    solver_step step;
    step_cost cost;
  };
  using step_test = std::function<bool(const solver_step&)>;

  double& surprise_of(const solver_step& step);
  std::vector<candidate>& untried();
  bool would_repeat(const solver_step& step);
  std::optional<candidate> first_such(const step_test& test);
  std::optional<candidate> first_factorization();
  std::optional<offer> cheapest_iteration(const step_test& test, double slow_step::* iterations);
  std::optional<priced_step> cost_of_factors(const candidate& c, bool exact);
  priced_step in_best_precision(const solver_step& step, factor_size size, bool ordered) const;
  solver_step sized_for_precision(const solver_step& step);
  std::optional<offer> factors_below(double rival,
                                     const std::function<double(const step_cost&)>& total);
  std::optional<offer> factors_below(double rival);
  choice take(const solver_step& step, std::string rationale);

  matrix_analysis& matrix_;
  const solver_options& options_;
  choice_terms terms_;
  cost_model costs_;
  bool free_;
  /// It is made when it is first needed, since most solves keep their step.
  std::optional<std::vector<candidate>> untried_;
  std::vector<solver_step> tried_;
  std::vector<slow_step> slow_;
  std::vector<skipped_step> skipped_;
  std::optional<choice> successor_;
  bool has_factored_ = false;
  /// How many times its hoped iterations the last step of each sort has needed: with a diagonal at
  /// most, with triangles, and with levels.
  std::array<double, 3> surprises_ = {1, 1, 1};
  /// The cost of the steps that were left.
  double spent_ = 0;
};

}  // namespace clsolve::detail
