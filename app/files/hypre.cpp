// hypre's IJ files. Each process writes a part, which starts with the first and the last of its
// rows and, for a matrix, of its columns.

#include "files/table.hpp"

namespace clsolve::files {

std::optional<stored_matrix> as_hypre_matrix(const input_stream& in, const text_table& table) {
  const text_table::row& first = table.rows[0];
  if (table.rows.back().width != 3 || first.width != 4 || !table.has_only_counts(first)) return {};
  const int64_t base = std::min<int64_t>(table.count(first, 0), 1);
  matrix_size size;
  double last_column = 0;
  bool joins = true;
  for (const text_table::row& r : table.rows) {
    if (r.width == 3) {
      last_column = std::max(last_column, table.real(r, 1));
      continue;
    }
    if (r.width != 4 || !table.has_only_counts(r))
      fail_at(in, r.line, "the line has {} numbers, but hypre's triplets have 3", r.width);
    joins = joins && table.count(r, 0) == base + size.rows;
    size = {table.count(r, 1) + 1 - base, table.count(r, 3) + 1 - base};
  }
  if (!joins || last_column >= static_cast<double>(base + size.cols))
    fail_at(in, 0,
            "this looks like part of a matrix from hypre; join all the parts in order, "
            "as cat NAME.0* does");
  sparse_builder a(in, size, std::ssize(table.rows), table.cells.is_complex, base);
  for (const text_table::row& r : table.rows)
    if (r.width == 3) a.add(table.real(r, 0), table.real(r, 1), table.at(r, 2));
  return a.finish();
}

std::optional<stored_matrix> as_hypre_vector(const input_stream& in, const text_table& table) {
  if (table.rows.size() < 3 || table.cells.is_complex || !table.has_only_counts(table.rows[0]))
    return {};
  double next = table.real(table.rows[0], 0);
  double last = next - 1;
  numbers values;
  for (const text_table::row& r : table.rows) {
    if (r.width != 2 || table.real(r, 0) != next) return {};
    if (next <= last) {
      values.parts.push_back(table.real(r, 1));
      ++next;
    } else if (last = table.real(r, 1); last < next) {
      return {};
    }
  }
  if (next != last + 1) return {};
  return dense_matrix(in, {values.size(), 1}, values, layout::column_major);
}

}  // namespace clsolve::files
