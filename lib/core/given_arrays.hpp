#pragma once

#include <clsolve/host_matrix.hpp>

#include "core/list.hpp"

#include <optional>

namespace clsolve::detail {

void swap_values(any_host_matrix& a, any_values& values);

/// Where the values of `compressed_arrays` go among those of the matrix that they make.
class value_order {
 public:
  /// For a matrix that was given as it is stored.
  value_order() = default;
  /// `made` is `matrix_of(given)`.
  value_order(const any_arrays& given, const any_host_matrix& made);

  bool is_identity() const { return !places_; }
  /// These values, in the order in which `made` has its own. Throws unless there are as many as at
  /// first.
  any_values stored(const any_host_matrix& made, const void* values, extent count) const;

 private:
  std::optional<index_list> places_;
  /// Of a triangle: the place of each value's mirror image, or -1 on the diagonal.
  index_list mirror_places_;
  bool hermitian_ = false;
};

}  // namespace clsolve::detail
