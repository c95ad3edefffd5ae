#pragma once

#include "core/list.hpp"
#include "operator/operator.hpp"
#include "solver/inspect.hpp"

namespace clsolve::detail {

/// Null vectors of a matrix, and the projections that keep a solve in their complement.
class null_space {
 public:
  /// Those of the options, or else a constant for each connected part whose rows all
  /// sum to zero. Throws if those of the options do not suit `a`.
  static std::optional<null_space> of(executor& exec, const any_host_matrix& a,
                                      const matrix_facts& facts, const solver_options& options);

  extent dimension() const { return vectors_.rows(); }
  bool is_one_constant() const {
    return of_parts_ && dimension() == 1 && std::ssize(vectors_.values()) == vectors_.cols();
  }

  /// Takes a right-hand side to one that has a solution, as far as that is known. It works in
  /// place.
  const operator_ref& onto_range() const { return onto_range_; }
  /// Takes their part out of a solution, in place.
  const operator_ref& onto_complement() const { return onto_complement_; }
  /// An inverse that takes such right-hand sides to solutions with no part along the vectors.
  operator_ref around(const operator_ref& inverse) const;

  /// The norm of the part of b that no x can reach, over that of b.
  struct distance {
    double overall = 0;
    /// The same in the connected part where it is greatest.
    double in_worst_part = 0;
  };
  /// Nothing unless A^H has the same null vectors. If a part is further than `harmless`, b becomes
  /// the nearest vector that can be reached. Waits.
  std::optional<distance> bring_into_range(const executor& exec, const matrix_ref& b,
                                           double harmless) const;

 private:
  null_space(executor& exec, element_type type, host_matrix<double> vectors,
             const list<double>& weights, bool of_parts, bool two_sided);

  /// They are its rows, which are orthonormal.
  host_matrix<double> vectors_;
  bool of_parts_;
  bool two_sided_;
  operator_ref onto_range_;
  operator_ref onto_complement_;
};

}  // namespace clsolve::detail
