#pragma once

#include <clsolve/detail/distributed.hpp>

#include <petscmat.h>

namespace clsolve::petsc {

/// PETSc's number for a matrix, and its count of changes.
using matrix_version = std::pair<PetscObjectId, PetscObjectState>;
matrix_version version_of(Mat a);

/// A copy of an `aij` matrix on the ranks' devices.
class device_matrix {
 public:
  /// Makes it a copy of this one, and says whether the pattern is new. Collective.
  bool take(Mat a, const context& ctx, const detail::rank_group& ranks,
            std::optional<int> block_size = std::nullopt);
  void take_transpose(Mat a, const context& ctx, const detail::rank_group& ranks);
  /// Whether it is a copy of this matrix as it is now, or of its transpose. Collective.
  bool holds(Mat a, bool transposed, const context& ctx, const detail::rank_group& ranks) const;

  const detail::operator_ref& product() const { return product_; }

 private:
  detail::operator_ref product_;
  std::size_t pattern_ = 0;
  cl_command_queue queue_ = nullptr;
  matrix_version version_ = {-1, -1};
  bool is_transposed_ = false;
};

}  // namespace clsolve::petsc
