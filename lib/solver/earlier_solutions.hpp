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

}  // namespace clsolve::detail
