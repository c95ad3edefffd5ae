#pragma once

#include <string_view>

namespace clsolve::names {

enum class reserved_as {
  nothing,
  /// One of C's own keywords, which no compiler lets a declaration take, but a macro can.
  keyword,
  /// A type or a qualifier, which may be one that no version has defined yet.
  type,
  function,
  /// A macro or an enumerator, or any name with a prefix that belongs to the implementation.
  constant
};

/// What OpenCL C 1.0 to 3.0, or one of their common extensions, uses this name for.
reserved_as use_of(std::string_view name);

}  // namespace clsolve::names
