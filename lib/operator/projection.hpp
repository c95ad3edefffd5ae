#pragma once

#include <clsolve/host_matrix.hpp>

#include "operator/operator.hpp"

namespace clsolve::detail {

/// I - V^T U, for sparse matrices of a few long rows with U V^T = I. It takes the rows of V to
/// zero, and works in place. Each of the `ranks` has some of the columns.
operator_ref projection(executor& exec, element_type type, const host_matrix<double>& v,
                        const host_matrix<double>& u, const rank_group& ranks = {});

/// `after` times `inner` times `before`, where `after` works in place.
operator_ref between_projections(const operator_ref& inner, operator_ref before,
                                 operator_ref after);

}  // namespace clsolve::detail
