#pragma once

#include "files/builder.hpp"

namespace clsolve::files {

/// Where a Fortran format puts one number on a line, and how it is read.
struct fortran_field {
  std::size_t column = 0;
  std::size_t width = 0;
  /// The digits that follow the decimal point, in a number that has none.
  int implied_digits = 0;
  /// The power of ten that divides a number with no exponent.
  int scale = 0;
};

/// A Fortran format of numbers and spaces, such as (16I5), (1P,4D20.12) or (2(E10.3,1X)).
class fortran_format {
 public:
  /// Throws if it is of another kind.
  fortran_format(const input_stream& in, std::string_view text);

  /// Reads `count` numbers, from the start of the next line.
  std::vector<double> read(input_stream& in, int64_t count, std::string_view what) const;

 private:
  std::string text_;
  std::vector<fortran_field> first_line_;
  /// Fortran goes back only to the format's last group.
  std::vector<fortran_field> later_lines_;
};

}  // namespace clsolve::files
