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
  bool are_integers(std::span<const row> some, int64_t k) const {
    return std::ranges::all_of(some, [&](const row& r) { return k < r.width && is_integer(r, k); });
  }
  /// The values in a column, rising.
  std::vector<double> distinct(std::span<const row> some, int64_t k) const;

  /// At least one.
  std::vector<row> rows;
  numbers cells;
  /// Whether each cell is written with nothing but digits and a sign.
  std::vector<bool> integers;
  /// Those of the columns, in lower case, if there is a header.
  std::vector<std::string> names;
  /// The same as `labels` has them, to stand for those if there are none.
  std::vector<std::string> column_labels;
  /// One for each row, or none.
  std::vector<std::string> labels;
  /// Whether a header named a row and a column. The cells are then those of triplets, in order.
  bool has_triplets = false;
  /// Whether cells could also be the two parts of a number with a comma in it.
  bool may_have_decimal_commas = true;
  /// As in `table_head`.
  int64_t commas_in_header = 0;
  bool has_two_columns = false;
};

/// Passes over titles, comments and empty rows, and sets a column of row labels aside.
text_table read_table(input_stream& in, const request& wanted);

// Tables that one program writes. Each reader returns nothing for another kind.

std::optional<stored_matrix> as_hypre_matrix(const input_stream& in, const text_table& table);
std::optional<stored_matrix> as_hypre_vector(const input_stream& in, const text_table& table);
/// If the options say that it is Abaqus's, it throws instead.
std::optional<item> as_abaqus_matrix(const input_stream& in, const text_table& table,
                                     const reading_options& options);

}  // namespace clsolve::files
