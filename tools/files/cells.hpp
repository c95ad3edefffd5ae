#pragma once

// The cells in a line of text or CSV, and how numbers are spelled in them.

#include "files/builder.hpp"

namespace clsolve::files {

inline constexpr std::size_t absent = std::string_view::npos;

/// A space stands for any run of spaces and tabs, and a tab for one tab or a run of spaces. Between
/// those, a comma in a word is a decimal one.
char separator_of(std::string_view line);
/// Without quotes, and without the empty cells at the end.
std::vector<std::string_view> cells_of(std::string_view line, char separator);

/// Whether it is meant as a number, though it may be a malformed one.
bool is_numeric(std::string_view cell);
/// Such as 1,234, where the comma may group digits.
bool may_be_grouped(std::string_view cell);
/// As NumPy, MATLAB and Fortran write them: (1.5+2j), 1.5+2i or (1.5,2).
std::optional<complex> complex_in(std::string_view cell);

}  // namespace clsolve::files
