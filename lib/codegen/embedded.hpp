#pragma once

#include <string_view>

namespace clsolve::detail {

/// The text of a file under cl/. The build generates this function; it throws for any other path.
std::string_view embedded_file(std::string_view path);

}  // namespace clsolve::detail
