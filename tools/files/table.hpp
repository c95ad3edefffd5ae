#pragma once

#include "files/builder.hpp"

namespace clsolve::files {

/// The numbers of a text or CSV file, line by line.
struct text_table {
  struct row {
    int64_t line;
    int64_t first;
    int64_t width;
  };

  complex at(const row& r, int64_t k) const { return cells.begin()[r.first + k]; }
  double real(const row& r, int64_t k) const { return at(r, k).real(); }

  /// At least one.
  std::vector<row> rows;
  std::vector<complex> cells;
  bool is_complex = false;
  /// Whether a header named a row and a column. The cells are then those of triplets, in order.
  bool has_triplets = false;
  /// Whether each line could also be one number with a comma in it.
  bool may_have_decimal_commas = true;
  /// Whether the first number has no point and no exponent.
  bool starts_with_integer = false;
};

/// Passes over titles, comments and empty rows, and leaves out a column of row labels.
text_table read_table(input_stream& in);

}  // namespace clsolve::files
