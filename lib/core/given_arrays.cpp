#include "core/given_arrays.hpp"

#include "core/entries.hpp"
#include "core/fail.hpp"
#include "core/huge_pages.hpp"

namespace clsolve::detail {
namespace {

extent index_at(const void* array, element_type type, extent position) {
  if (type == element_type::int32) return static_cast<const std::int32_t*>(array)[position];
  if (type == element_type::uint32) return static_cast<const std::uint32_t*>(array)[position];
  return static_cast<const std::int64_t*>(array)[position];
}

void check_sizes(const any_arrays& a) {
  require(std::min({a.rows, a.cols, a.entries}) >= 0 &&
              std::max({a.rows, a.cols, a.entries}) <= max_index,
          "a matrix cannot be {} by {} with {} entries; each must be from 0 to {}", a.rows, a.cols,
          a.entries, max_index);
  require(a.given == given_entries::all || a.rows == a.cols,
          "the matrix is {} by {}, but only a square one can be given as a triangle", a.rows,
          a.cols);
  if ((a.order == layout::row_major ? a.rows : a.cols) == 0) return;
  require(a.offsets != nullptr && (a.entries == 0 || (a.indices != nullptr && a.values != nullptr)),
          "the offsets, the indices or the values are a null pointer");
}

/// Checks the arrays, and calls `visit(row, column, position)` for each entry, counting from 0.
template <class Visitor>
void for_each_given(const any_arrays& a, Visitor visit) {
  check_sizes(a);
  const bool by_rows = a.order == layout::row_major;
  const extent lines = by_rows ? a.rows : a.cols;
  const extent length = by_rows ? a.cols : a.rows;
  if (lines == 0) return;
  const char* line = by_rows ? "row" : "column";
  const char* across = by_rows ? "column" : "row";
  const extent base = first_index(a.base);
  extent start = index_at(a.offsets, a.index, 0);
  require(start == base, "{0} {1} starts at offset {2}, but with index base {1} it must be {1}",
          line, base, start);
  for (std::int32_t i = 0; i < lines; ++i) {
    const extent end = index_at(a.offsets, a.index, i + 1);
    require(end >= start && end - base <= a.entries,
            "{} {} runs from offset {} to {}, but offsets may not fall, and there are {} entries",
            line, i + base, start, end, a.entries);
    for (extent e = start - base; e < end - base; ++e) {
      const extent given = index_at(a.indices, a.index, e);
      require(given >= base && given - base < length,
              "{0} {1} has an entry in {2} {3}, but the {2}s are numbered from {4} to {5}", line,
              i + base, across, given, base, length - 1 + base);
      const auto j = static_cast<std::int32_t>(given - base);
      visit(by_rows ? i : j, by_rows ? j : i, e);
    }
    start = end;
  }
}

template <class T>
std::vector<T> copy_of_array(const void* array, extent count) {
  auto copy = with_room_for<T>(to_size(count));
  copy.assign(static_cast<const T*>(array), static_cast<const T*>(array) + count);
  return copy;
}

/// Indices of another type are checked before they are narrowed.
template <class T>
host_matrix<T> copy_of_rows(const any_arrays& a) {
  check_sizes(a);
  std::vector<std::int32_t> offsets;
  std::vector<std::int32_t> columns;
  if (a.index == element_type::int32) {
    offsets = copy_of_array<std::int32_t>(a.offsets, a.rows + 1);
    columns = copy_of_array<std::int32_t>(a.indices, a.entries);
  } else {
    const auto base = static_cast<std::int32_t>(first_index(a.base));
    columns = with_room_for<std::int32_t>(to_size(a.entries));
    for_each_given(a, [&](std::int32_t, std::int32_t j, extent) { columns.push_back(j + base); });
    for (extent i = 0; i <= a.rows; ++i)
      offsets.push_back(static_cast<std::int32_t>(index_at(a.offsets, a.index, i)));
  }
  std::vector<T> values = copy_of_array<T>(a.values, std::ssize(columns));
  return host_matrix<T>::csr(a.rows, a.cols, std::move(offsets), std::move(columns),
                             std::move(values), a.base);
}

template <class T>
host_matrix<T> assembled(const any_arrays& a) {
  if (a.order == layout::row_major && a.given == given_entries::all && a.rows > 0)
    return copy_of_rows<T>(a);
  std::vector<triplet<T>> entries;
  std::optional<bool> is_lower;
  for_each_given(a, [&](std::int32_t i, std::int32_t j, extent e) {
    const T value = static_cast<const T*>(a.values)[e];
    entries.push_back({i, j, value});
    if (a.given == given_entries::all || i == j) return;
    require(is_lower.value_or(j < i) == (j < i),
            "one triangle was to be given, but entry ({}, {}) is in the other",
            i + first_index(a.base), j + first_index(a.base));
    is_lower = j < i;
    entries.push_back({j, i, mirror_image(value, a.given == given_entries::hermitian_triangle)});
  });
  return host_matrix<T>::sparse(a.rows, a.cols, entries);
}

/// Whether the entries of a matrix that was made from `given` are just those, in the same order.
bool is_as_stored(const any_arrays& given, std::span<const std::int32_t> offsets,
                  std::span<const std::int32_t> columns) {
  if (given.order != layout::row_major || given.given != given_entries::all ||
      given.entries != std::ssize(columns))
    return false;
  const extent base = first_index(given.base);
  const list<extent> differences =
      over_stretches(offsets, [&](std::int32_t first, std::int32_t last) {
        extent any = 0;
        for (extent e = offsets[to_size(first)]; e < offsets[to_size(last)]; ++e)
          any |= index_at(given.indices, given.index, e) - base - columns[to_size(e)];
        return any;
      });
  return std::ranges::count(differences, 0) == differences.count();
}

}  // namespace

any_host_matrix matrix_of(const any_arrays& a) {
  return with_scalar_type(a.type, [&]<class T>(T) { return any_host_matrix(assembled<T>(a)); });
}

value_order::value_order(const any_arrays& given, const any_host_matrix& made)
    : hermitian_(given.given == given_entries::hermitian_triangle) {
  const auto [offsets, columns] = std::visit(
      [](const auto& m) { return std::pair(std::span(m.offsets()), std::span(m.columns())); },
      made);
  if (is_as_stored(given, offsets, columns)) return;
  const auto place_of = [&](extent i, std::int32_t j) {
    const auto row = columns.begin() + offsets[to_size(i)];
    const auto found = std::lower_bound(row, columns.begin() + offsets[to_size(i) + 1], j);
    return static_cast<std::int32_t>(found - columns.begin());
  };
  auto places = index_list::filled(given.entries, -1);
  if (given.given != given_entries::all) mirror_places_ = places;
  for_each_given(given, [&](std::int32_t i, std::int32_t j, extent e) {
    places[e] = place_of(i, j);
    if (!mirror_places_.empty() && i != j) mirror_places_[e] = place_of(j, i);
  });
  places_ = std::move(places);
}

any_values value_order::stored(const any_host_matrix& made, const void* values,
                               extent count) const {
  return std::visit(
      [&]<class T>(const host_matrix<T>& m) -> any_values {
        const extent wanted = places_ ? places_->count() : std::ssize(m.values());
        require(count == wanted, "there are {} new values, but the matrix was given with {}", count,
                wanted);
        require(values != nullptr || count == 0, "the new values are a null pointer");
        const T* given = static_cast<const T*>(values);
        list<T> stored = places_ ? list<T>(m.values().size()) : list<T>(given, given + count);
        for (extent e = 0; places_ && e < count; ++e) {
          if ((*places_)[e] >= 0) stored[(*places_)[e]] += given[e];
          if (!mirror_places_.empty() && mirror_places_[e] >= 0)
            stored[mirror_places_[e]] += mirror_image(given[e], hermitian_);
        }
        return std::vector<T>(std::move(stored));
      },
      made);
}

void swap_values(any_host_matrix& a, any_values& values) {
  std::visit([&]<class T>(host_matrix<T>& m) { m.swap_values(std::get<std::vector<T>>(values)); },
             a);
}

any_values values_in_pattern(const any_host_matrix& pattern, any_host_matrix a) {
  return std::visit(
      [&]<class T>(const host_matrix<T>& old) -> any_values {
        auto& given = std::get<host_matrix<T>>(a);
        require(given.rows() == old.rows() && given.cols() == old.cols(),
                "the new matrix has another size or pattern: it is {} by {}, not {} by {}",
                given.rows(), given.cols(), old.rows(), old.cols());
        std::vector<T> values;
        if (old.is_dense() && !given.is_dense()) given = given.to_dense();
        if (given.offsets() == old.offsets() && given.columns() == old.columns()) {
          given.swap_values(values);
          return values;
        }
        values.resize(old.values().size());
        const auto columns = old.columns().begin();
        given.for_each([&](extent i, extent j, const T& value) {
          if (value == T()) return;
          const auto end = columns + old.offsets()[to_size(i) + 1];
          const auto found = std::lower_bound(columns + old.offsets()[to_size(i)], end, j);
          require(found != end && *found == j,
                  "the new matrix has another size or pattern: it has gained entry ({}, {}), "
                  "counted from 0",
                  i, j);
          values.begin()[found - columns] = value;
        });
        return values;
      },
      pattern);
}

}  // namespace clsolve::detail
