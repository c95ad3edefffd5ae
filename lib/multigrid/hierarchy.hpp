#pragma once

#include <clsolve/amg_options.hpp>

#include "multigrid/level.hpp"

#include <deque>

namespace clsolve::detail {

/// Makes the factors that smooth a level, for `amg_smoother::ilu`.
using smoother_maker = std::function<operator_ref(executor&, const csr_ref&)>;

/// The reciprocals of the roots of Chebyshev's polynomial of the fourth kind, which Lottes showed
/// to suit multigrid. It needs eigenvalues of at most 1, but no lower bound on them.
std::vector<double> chebyshev_weights(int degree);

/// Those of `amg_options` that a set-up needs besides the modes. The hints are large.
struct level_options {
  static level_options of(const amg_options& o, bool may_refresh) {
    return {o.smoother,         o.strength_threshold, o.coarsest_size,
            o.single_precision, o.memory_limit,       may_refresh};
  }

  amg_smoother smoother;
  double strength_threshold;
  extent coarsest_size;
  bool single_precision;
  std::optional<extent> memory_limit;
  /// Otherwise the levels do not keep what only `refresh` needs.
  bool may_refresh;
};

/// The levels of multigrid, and their set-up.
///
/// Each coarse matrix is computed in the working precision and only then rounded for the cycle.
/// Products of rounded matrices would lose the small eigenvalues that coarse levels are there for.
class hierarchy {
 public:
  /// `a` is a `plain_csr` with rising rows, and is not empty on every rank. Waits.
  hierarchy(executor& exec, plain_csr a, std::shared_ptr<const nodal_modes> modes,
            const level_options& options, const smoother_maker& make_smoother);

  /// Takes a matrix with the pattern of the first level's. On one rank it only enqueues.
  void refresh(executor& exec, plain_csr a);

  const std::deque<level>& levels() const { return levels_; }
  /// Judged by some of its rows.
  bool is_hermitian() const { return hermitian_; }
  /// Whether it is, and the constant was a null vector of the values that it was made
  /// from.
  bool is_floating() const { return floating_; }
  amg_hierarchy described() const;
  extent bytes() const;

 private:
  std::deque<level> levels_;
  amg_ending ending_ = amg_ending::solved_directly;
  bool hermitian_ = true;
  bool floating_ = false;
};

}  // namespace clsolve::detail
