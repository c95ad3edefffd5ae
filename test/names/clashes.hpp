#pragma once

#include <set>
#include <string>
#include <string_view>

namespace clsolve::names {

struct clash {
  /// As the `#line` directives give them.
  std::string file;
  int line;
  std::string name;

  friend auto operator<=>(const clash&, const clash&) = default;
};

/// The places where a program takes a name that OpenCL C reserves for something of its own.
///
/// Macros declare many of the names, and each driver takes other branches of an `#if`. So the text
/// is not preprocessed. Instead, every reserved word in it must be used as what OpenCL C makes it:
/// a function must be called, a type must have something to apply to, and a constant must be read.
std::set<clash> clashes_in(std::string_view program);

}  // namespace clsolve::names
