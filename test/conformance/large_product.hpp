#pragma once

#include "support/setting.hpp"

namespace clsolve::conformance {

/// Checks a product that is large enough for CLBlast's large kernel, with the parameters that
/// CLBlast chooses for the device. It skips if the library never gives CLBlast so large a product.
template <class T>
void check_large_product(const context& ctx, test::random_source& random);

}  // namespace clsolve::conformance
