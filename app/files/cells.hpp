#pragma once

// The cells in a line of text or CSV, and how numbers are spelled in them.

#include "files/builder.hpp"

namespace clsolve::files {

inline constexpr std::size_t absent = std::string_view::npos;

/// Closes the spaces inside complex numbers, as in Julia's 1.0 + 2.0im.
std::string with_complex_joined(std::string_view line);

/// A space stands for any run of spaces and tabs, and a tab for one tab or a run of spaces. Between
/// those, a comma in a word is a decimal one.
char separator_of(std::string_view line);
/// Without quotes, and without the empty cells at the end.
std::vector<std::string_view> cells_of(std::string_view line, char separator);

/// Whether it is meant as a number, though it may be a malformed one.
bool is_numeric(std::string_view cell);
/// Such as 1,234, where the comma may group digits.
bool may_be_grouped(std::string_view cell);
/// Whether it would be one number if its comma were a decimal one, or grouped its digits.
bool has_decimal_or_grouping_comma(std::string_view text);
/// What a spreadsheet or R puts in a cell that has no value.
bool is_missing_value(std::string_view text);
/// As NumPy, MATLAB, Julia and Fortran write them: (1.5+2j), 1.5+2i, 1.5+2im or (1.5,2).
std::optional<complex> complex_in(std::string_view cell);
/// For a word that a program wrote. Throws unless it is a real or a complex number.
void append_number(const input_stream& in, std::string_view word, numbers& to);

}  // namespace clsolve::files
