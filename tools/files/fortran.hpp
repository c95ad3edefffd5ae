#pragma once

#include "files/builder.hpp"

namespace clsolve::files {

/// A Fortran format that repeats one field, such as (16I5) or (1P,4D20.12).
class fortran_format {
 public:
  /// Throws if it is of another kind.
  fortran_format(const input_stream& in, std::string_view text);

  /// Reads `count` numbers, from the start of the next line.
  std::vector<double> read(input_stream& in, int64_t count, std::string_view what) const;

 private:
  std::optional<double> value_of(std::string_view field) const;
  /// False unless each field is a number.
  bool append(const std::vector<std::string_view>& fields, std::vector<double>& to) const;

  std::string text_;
  std::size_t per_line_ = 1;
  std::size_t width_ = 0;
  /// The powers of ten that divide a number with no exponent, and one with no decimal point.
  int scale_ = 0;
  int implied_digits_ = 0;
};

}  // namespace clsolve::files
