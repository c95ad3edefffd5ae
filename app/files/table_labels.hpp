#pragma once

#include "files/table.hpp"

// Labels that are numbers, and so show only once the whole table has been read. Where they may as
// well be values, these throw and name the option that says which.

namespace clsolve::files {

/// Takes a first row of the columns' labels out of the table, if there is one.
bool take_column_labels(const input_stream& in, text_table& table, const request& wanted);

/// Takes any columns of the rows' labels out of a table whose rows are equally wide.
row_labels take_row_labels(const input_stream& in, text_table& table, const request& wanted);

}  // namespace clsolve::files
