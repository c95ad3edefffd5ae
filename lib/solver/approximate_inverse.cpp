#include "solver/approximate_inverse.hpp"

#include "blas/vector.hpp"
#include "core/fail.hpp"

namespace clsolve::detail {

extent spend(extent bytes, extent needed, std::string_view what) {
  if (needed > bytes)
    fail(error_code::out_of_memory, "{} would take {} bytes, but the memory limit leaves {}", what,
         needed, bytes);
  return bytes - needed;
}

preparation_maps::preparation_maps(executor& exec, element_type type, preparation by)
    : by_(std::move(by)),
      row_order_(device_copy(exec, by_.row_order())),
      row_scales_(device_copy(exec, type, by_.row_scales())),
      column_places_(device_copy(exec, inverse_of(by_.column_order()))),
      column_scales_(
          device_copy(exec, type, by_.solution(std::vector(by_.row_order().size(), 1.0)))),
      between_(exec, type, std::ssize(by_.row_order())) {}

void preparation_maps::solve(executor& exec, const matrix_ref& b, const matrix_ref& x,
                             const std::function<void(const matrix_ref&)>& solve_prepared) const {
  permute(exec, row_order_, row_scales_, b, between_.ref());
  solve_prepared(between_.ref());
  permute(exec, column_places_, column_scales_, between_.ref(), x);
}

}  // namespace clsolve::detail
