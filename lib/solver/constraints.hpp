#pragma once

#include "solver/fields.hpp"

namespace clsolve::detail {

/// For each row of a saddle-point system, the scale on which to judge it if its terms are only
/// noise round zero; and otherwise zero. `x` holds moduli.
///
/// The constraints are the rows with no diagonal entry. If nothing drives them, the field that they
/// constrain can be zero, as the velocity of a fluid at rest is, and no correction makes its noise
/// add up. So where a constraint's unknowns are negligible in their own rows, it is judged on the
/// scale to which those rows resolve them, and their field on the scale of its largest row.
list<double> floors_at_rest(const any_host_matrix& a, const fields& groups, const list<double>& x,
                            const row_sizes& rows);

}  // namespace clsolve::detail
