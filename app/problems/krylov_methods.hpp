#pragma once

#include <clsolve/krylov.hpp>

#include <array>

namespace clsolve::problems {

template <class T>
using krylov_function = solve_report (*)(const context&, const linear_operator<T>&,
                                         const linear_operator<T>&, const vector_view<const T>&,
                                         const vector_view<T>&, const krylov_options&);

/// For choosing one at run time.
template <class T>
inline constexpr std::array<krylov_function<T>, 3> krylov_methods{cg<T>, bicgstab<T>, gmres<T>};

}  // namespace clsolve::problems
