// What Abaqus's *MATRIX OUTPUT writes: a node and its degree of freedom for the row, the same for
// the column, and the value. Its internal nodes have negative numbers.

#include "files/table.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace clsolve::files {
namespace {

/// A node and a degree of freedom.
using unknown = std::pair<int64_t, int64_t>;

unknown unknown_at(const text_table& table, const text_table::row& r, int64_t k) {
  return {table.count(r, k), table.count(r, k + 1)};
}

bool is_entry(const text_table& table, const text_table::row& r) {
  const auto is_unknown = [&](int64_t k) {
    return is_count(std::abs(table.real(r, k))) && is_count(table.real(r, k + 1));
  };
  return r.width == 5 && is_unknown(0) && is_unknown(2);
}

/// Whether no entry off the diagonal has its mirror image, as in the export of a symmetric matrix.
bool is_one_triangle(std::vector<std::pair<double, double>> places) {
  std::ranges::sort(places);
  return std::ranges::none_of(places, [&](const std::pair<double, double>& place) {
    return place.first < place.second &&
           std::ranges::binary_search(places, std::pair(place.second, place.first));
  });
}

}  // namespace

std::optional<item> as_abaqus_matrix(const input_stream& in, const text_table& table,
                                     const reading_options& options) {
  const bool is_abaqus = options.layout == text_layout::abaqus;
  std::map<unknown, double> index_of;
  std::size_t on_diagonal = 0;
  for (const text_table::row& r : table.rows) {
    if (!is_entry(table, r)) {
      if (!is_abaqus) return {};
      fail_at(in, r.line, "Abaqus's lines have two nodes, each with its unknown, and then a value");
    }
    for (const int64_t k : {0, 2}) index_of[unknown_at(table, r, k)] = 0;
    if (unknown_at(table, r, 0) == unknown_at(table, r, 2)) ++on_diagonal;
  }
  if (!is_abaqus && 2 * on_diagonal <= index_of.size()) return {};
  if (!is_abaqus && table.rows.size() == 5)
    fail_at(in, 0,
            "this may be Abaqus's entries or a dense 5 by 5 matrix; give --layout abaqus or "
            "--layout dense");

  item found;
  for (auto& [label, index] : index_of) {
    index = static_cast<double>(found.labels.texts.size());
    found.labels.texts.push_back(fmt::format("{},{}", label.first, label.second));
  }
  std::vector<std::pair<double, double>> places;
  places.reserve(table.rows.size());
  for (const text_table::row& r : table.rows)
    places.emplace_back(index_of[unknown_at(table, r, 0)], index_of[unknown_at(table, r, 2)]);
  const int64_t n = std::ssize(index_of);
  sparse_builder a(in, {n, n}, std::ssize(places), table.cells.is_complex, 0,
                   !options.symmetry && is_one_triangle(places) ? matrix_symmetry::symmetric
                                                                : matrix_symmetry::general);
  for (std::size_t k = 0; k < places.size(); ++k)
    a.add(places[k].first, places[k].second, table.at(table.rows[k], 4));
  found.value = a.finish();
  return found;
}

}  // namespace clsolve::files
