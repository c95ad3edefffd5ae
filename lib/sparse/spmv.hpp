#pragma once

#include <clsolve/csr.hpp>

namespace clsolve::detail {

/// y = |A| |x|, where an element of x that is near underflow counts as a little more.
void spmv_moduli(executor& exec, const csr_ref& a, const matrix_ref& x, const matrix_ref& y);

}  // namespace clsolve::detail
