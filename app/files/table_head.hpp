#pragma once

#include "files/text_lines.hpp"

namespace clsolve::files {

/// What the lines above a table's numbers say, together with its first row.
struct table_head {
  /// Those of the columns of numbers, in lower case. None if there is no header.
  std::vector<std::string> names;
  /// The same, as they are written.
  std::vector<std::string> spellings;
  /// Those that separate the header's cells.
  int64_t commas = 0;
  /// The places of the row, the column, the value and any imaginary part, if the names are those.
  std::vector<std::size_t> triplet_places;
  /// Whether each row starts with a label that is not among the numbers.
  bool has_labels = false;
  /// Whether the only sign of that is a word at the start of the first row.
  bool has_words_as_labels = false;
  /// Whether the header shows that there are two columns, and not one with decimal commas.
  bool has_two_columns = false;
};

/// Passes over titles and headers, and leaves `lines` at the first row of numbers.
table_head read_head(const input_stream& in, text_lines& lines, std::optional<labelling> given);

/// What a column of labels holds, if this is the name of one.
std::optional<row_labels::kind> labels_named(std::string_view name);

}  // namespace clsolve::files
