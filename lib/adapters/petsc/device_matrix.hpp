#pragma once

#include <clsolve/detail/distributed.hpp>

#include <petscmat.h>

namespace clsolve::petsc {

/// A copy of an `aij` matrix on the ranks' devices.
class device_matrix {
 public:
  /// Makes it a copy of this one, and says whether the pattern is new. Collective.
  bool take(Mat a, const context& ctx, const detail::rank_group& ranks,
            std::optional<int> block_size = std::nullopt);
  /// Whether it is a copy of this matrix as it is now. Collective.
  bool holds(Mat a, const context& ctx, const detail::rank_group& ranks) const;

  const detail::operator_ref& product() const { return product_; }

 private:
  detail::operator_ref product_;
  std::size_t pattern_ = 0;
  cl_command_queue queue_ = nullptr;
  /// PETSc's number for the matrix, and its count of changes.
  std::pair<PetscObjectId, PetscObjectState> version_ = {-1, -1};
};

}  // namespace clsolve::petsc
