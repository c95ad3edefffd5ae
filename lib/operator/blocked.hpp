#pragma once

#include "operator/operator.hpp"

namespace clsolve::detail {

/// What `make` gives for the blocks of a CSR matrix. It is refreshed from that matrix's own values.
operator_ref made_from_blocks(executor& exec, const csr_ref& a, int size,
                              const std::function<operator_ref(const bsr_ref&)>& make);

}  // namespace clsolve::detail
