#pragma once

#include <clsolve/csr.hpp>

#include "runtime/workspace.hpp"

namespace clsolve::detail {

/// GPU shape: a matrix cut into the tiles of the merge-based product. That takes a launch, so it is
/// done once for many products. It borrows workspace for as long as it lives.
class tiled_csr {
 public:
  /// Whether the merge-based product is the faster one, once the tiles are there.
  static bool suits(const executor& exec, const csr_ref& a);

  tiled_csr(executor& exec, const csr_ref& a);

  /// y = A x.
  void multiply(executor& exec, const matrix_ref& x, const matrix_ref& y) const;
  /// The first row of each tile, and then the number of rows.
  const matrix_ref& first_rows() const { return first_rows_.ref(); }

 private:
  csr_ref a_;
  scratch first_rows_;
};

}  // namespace clsolve::detail
