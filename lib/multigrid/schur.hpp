#pragma once

#include <clsolve/amg_options.hpp>

#include "operator/operator.hpp"

namespace clsolve::detail {

/// Makes the preconditioner of a diagonal block.
struct block_makers {
  std::function<operator_ref(executor&, const csr_ref&, const amg_options&)> multigrid;
  std::function<operator_ref(executor&, const csr_ref&)> jacobi;
  /// Whether the Schur complement may be split in the same way.
  bool may_nest = true;
};

/// The operator of `clsolve::schur_preconditioner`.
operator_ref make_block_diagonal(executor& exec, const csr_ref& k, const amg_options& options,
                                 const block_makers& make);

}  // namespace clsolve::detail
