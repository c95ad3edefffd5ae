#include "multigrid/modes.hpp"

#include "core/fail.hpp"
#include "core/list.hpp"
#include "sparse/bsr.hpp"

namespace clsolve::detail {
namespace {

constexpr extent most_modes = 12;

/// A dense matrix on the host, row after row.
struct row_table {
  row_table(extent row_count, extent col_count)
      : rows(row_count), cols(col_count), values(to_size(rows * cols)) {}
  row_table(const host_matrix<double>& from, std::string_view name)
      : row_table(from.rows(), from.cols()) {
    from.for_each([&](extent i, extent j, double value) {
      require(std::isfinite(value), "the {} have a value that is NaN or infinite", name);
      at(i, j) = value;
    });
  }

  double& at(extent i, extent j) { return values[i * cols + j]; }
  std::span<const double> row(extent i) const { return values.range(i * cols, (i + 1) * cols); }

  extent rows;
  extent cols;
  list<double> values;
};

/// The most consecutive rows, up to a block's, that are always at one place.
extent unknowns_at_a_place(const row_table& places) {
  extent size = 0;
  for (extent i = 1; i <= places.rows; ++i)
    if (i == places.rows || !std::ranges::equal(places.row(i), places.row(i - 1)))
      size = std::gcd(size, i);
  return size <= largest_block ? size : 1;
}

row_table constants(extent rows, extent size, extent more = 0) {
  row_table modes(rows, size + more);
  for (extent i = 0; i < rows; ++i) modes.at(i, i % size) = 1;
  return modes;
}

/// The translations, and the rotations about the body's centre. A node has its displacements, and
/// in a beam or a shell its rotations after them. Any other unknown gets a constant.
row_table rigid_body_modes(row_table places, extent rows, extent size) {
  const extent dimensions = places.cols;
  const extent turns = dimensions == 2 ? 1 : 3;
  const bool has_turns = size == dimensions + turns;
  for (extent j = 0; j < dimensions; ++j) {
    double centre = 0;
    for (extent i = 0; i < places.rows; ++i)
      centre += places.at(i, j) / static_cast<double>(places.rows);
    for (extent i = 0; i < places.rows; ++i) places.at(i, j) -= centre;
  }
  row_table modes = constants(rows, size, has_turns ? 0 : turns);
  for (extent first = 0; first < rows; first += size) {
    const extent place = places.rows == rows ? first : first / size;
    for (extent turn = 0; turn < turns; ++turn) {
      // It takes axis p towards axis q.
      const extent p = dimensions == 2 ? 0 : (turn + 1) % 3;
      const extent q = (p + 1) % dimensions;
      modes.at(first + p, modes.cols - turns + turn) = -places.at(place, q);
      modes.at(first + q, modes.cols - turns + turn) = places.at(place, p);
    }
  }
  return modes;
}

/// Each column gets a largest magnitude of 1, so that its squares are in range.
nodal_modes on_device(executor& exec, element_type type, extent size, row_table modes) {
  for (extent j = 0; j < modes.cols; ++j) {
    double largest = 0;
    for (extent i = 0; i < modes.rows; ++i) largest = std::max(largest, std::abs(modes.at(i, j)));
    for (extent i = 0; i < modes.rows && largest > 0; ++i) modes.at(i, j) /= largest;
  }
  if (size == 1 && std::ranges::count(modes.values, 1.0) == modes.rows && modes.cols == 1)
    return {};
  return {size, modes.cols, device_copy(exec, type, modes.values)};
}

row_table checked_places(const host_matrix<double>& given, extent rows) {
  require(given.cols() == 2 || given.cols() == 3,
          "the coordinates have {} columns, but they need one for each of 2 or 3 dimensions",
          given.cols());
  require(
      given.rows() > 0 && rows % given.rows() == 0 && rows / given.rows() <= largest_block,
      "the coordinates have {} rows, but they need one for each node or each of the {} unknowns",
      given.rows(), rows);
  return {given, "coordinates"};
}

row_table checked_modes(const host_matrix<double>& given, extent rows) {
  require(given.rows() == rows && given.cols() >= 1 && given.cols() <= most_modes,
          "the near-null vectors are {} by {}, but they need {} rows and from 1 to {} columns",
          given.rows(), given.cols(), rows, most_modes);
  row_table modes(given, "near-null vectors");
  require(std::ranges::any_of(modes.values, [](double v) { return v != 0; }),
          "the near-null vectors are all zero");
  return modes;
}

}  // namespace

nodal_modes modes_for(executor& exec, const csr_ref& a, const amg_options& options) {
  std::optional<row_table> places;
  if (options.coordinates) places = checked_places(*options.coordinates, a.rows);
  extent size = 0;
  if (options.block_size) {
    size = *options.block_size;
  } else if (places) {
    size = places->rows == a.rows ? unknowns_at_a_place(*places) : a.rows / places->rows;
  } else {
    size = find_block_size(exec, a);
  }
  check_block_size(size, 1, a);
  require(!places || places->rows == a.rows || places->rows * size == a.rows,
          "the coordinates need a row for each of the {} nodes or each of the {} unknowns",
          a.rows / size, a.rows);

  const element_type type = a.values.type;
  if (options.near_null)
    return on_device(exec, type, size, checked_modes(*options.near_null, a.rows));
  if (places && size >= places->cols)
    return on_device(exec, type, size, rigid_body_modes(std::move(*places), a.rows, size));
  return size == 1 ? nodal_modes() : on_device(exec, type, size, constants(a.rows, size));
}

}  // namespace clsolve::detail
