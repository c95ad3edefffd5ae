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

  complex at(const row& r, int64_t k) const { return cells[r.first + k]; }
  double real(const row& r, int64_t k) const { return cells.real(r.first + k); }
  /// For a cell that `is_count`.
  int64_t count(const row& r, int64_t k) const { return static_cast<int64_t>(real(r, k)); }
  bool has_only_counts(const row& r) const {
    for (int64_t k = 0; k < r.width; ++k)
      if (!is_count(real(r, k))) return false;
    return true;
  }
  bool is_integer(const row& r, int64_t k) const { return integers.begin()[r.first + k]; }

  /// At least one.
  std::vector<row> rows;
  numbers cells;
  /// Whether each cell is written with nothing but digits and a sign.
  std::vector<bool> integers;
  /// Those of the columns, in lower case, if there is a header.
  std::vector<std::string> names;
  /// One for each row, or none.
  std::vector<std::string> labels;
  /// Whether a header named a row and a column. The cells are then those of triplets, in order.
  bool has_triplets = false;
  /// Whether each pair of cells could also be one number with a comma in it.
  bool may_have_decimal_commas = true;
};

/// Passes over titles, comments and empty rows, and sets a column of row labels aside.
text_table read_table(input_stream& in, const request& wanted);

// Tables that one program writes. Each reader returns nothing for another kind.

std::optional<stored_matrix> as_hypre_matrix(const input_stream& in, const text_table& table);
std::optional<stored_matrix> as_hypre_vector(const input_stream& in, const text_table& table);
/// If the user has said that it `is_abaqus`, it throws instead.
std::optional<item> as_abaqus_matrix(const input_stream& in, const text_table& table,
                                     bool is_abaqus);

}  // namespace clsolve::files
