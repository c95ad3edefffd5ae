#pragma once

#include "accuracy/null_vectors.hpp"
#include "accuracy/system.hpp"
#include "core/list.hpp"

namespace clsolve::detail {

/// The norm of the part of b that no x can reach, over that of b.
struct out_of_reach {
  double overall = 0;
  /// The same in the connected part where it is greatest.
  double in_worst_part = 0;
};

/// Null vectors of a matrix, and the projections that keep a solve in their complement.
class null_space {
 public:
  /// With `weights`, which need vectors that do not overlap, it is x's weighted means that are
  /// zero.
  null_space(executor& exec, element_type type, null_vectors vectors,
             const list<double>& weights = {}, const rank_group& ranks = {});
  /// From orthogonal columns, of which each rank has some rows.
  static null_space of_columns(const linear_system& system, element_type type,
                               const host_matrix<double>& columns, bool two_sided);

  extent dimension() const { return vectors_.orthonormal.rows(); }
  bool is_two_sided() const { return vectors_.two_sided; }
  bool is_one_constant() const {
    const host_matrix<double>& v = vectors_.orthonormal;
    return vectors_.of_parts && dimension() == 1 && std::ssize(v.values()) == v.cols();
  }

  /// Takes their part out of a solution, in place.
  const operator_ref& onto_complement() const { return onto_complement_; }
  /// An inverse that takes right-hand sides that have a solution to the one in that complement.
  operator_ref around(const operator_ref& inverse) const;
  /// Makes refinement leave them out of its residuals, corrections and errors.
  void keep_clear(linear_system& system) const;

  /// For vectors that are two-sided, and a b on the host. If a part is further than `harmless`, b
  /// becomes the nearest vector that can be reached.
  out_of_reach bring_into_range(element_type type, void* b, double harmless) const;

 private:
  null_vectors vectors_;
  operator_ref onto_complement_;
  operator_ref onto_range_;
};

}  // namespace clsolve::detail
