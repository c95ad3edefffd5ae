#pragma once

#include "operator/operator.hpp"

#include <deque>

namespace clsolve::detail {

/// The last few solutions of a sequence, from which the next solve can start (Fischer, 1998).
class earlier_solutions {
 public:
  static constexpr extent most = 4;

  /// Only enqueues.
  void add(executor& exec, const matrix_ref& x);

  /// Sets x to the combination with the least residual. Returns false, and leaves x alone, if that
  /// is not well below b. Waits.
  bool make_guess(executor& exec, operator_base& a, const matrix_ref& b, const matrix_ref& x) const;

 private:
  /// The latest comes first.
  std::deque<device_array> kept_;
};

/// Decides whether a step's solves start from earlier solutions. Those do harm where they are large
/// and the new one is tiny, so they are given up once they have made a solve much longer.
class guess_policy {
 public:
  explicit guess_policy(bool guesses = false) : guesses_(guesses) {}

  bool guesses() const { return guesses_; }
  void note_start(bool from_earlier) { is_from_earlier_ = from_earlier; }
  /// A preconditioner of earlier values could be to blame for a long solve.
  void note_solved(extent iterations, bool is_up_to_date) {
    if (!is_from_earlier_) most_without_ = std::max(most_without_, iterations);
    if (is_up_to_date && iterations > most_without_ + most_without_ / 4 + 1) guesses_ = false;
  }

 private:
  bool guesses_;
  bool is_from_earlier_ = false;
  extent most_without_ = 0;
};

}  // namespace clsolve::detail
