#pragma once

#include <clsolve/csr.hpp>

#include "core/given_arrays.hpp"

namespace clsolve::detail {

/// The matrix on the host, and where its values go in it. Waits.
std::pair<any_host_matrix, value_order> read_matrix(executor& exec, const csr_ref& a);

}  // namespace clsolve::detail
