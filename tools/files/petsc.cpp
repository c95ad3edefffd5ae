// PETSc's binary files: matrices and vectors one after another, big-endian. Nothing says how wide a
// scalar is, so the width is the one with which the objects end where the file does.

#include "files/binary.hpp"
#include "files/formats.hpp"

namespace clsolve::files {
namespace {

constexpr double vector_class = 1211214;
constexpr double matrix_class = 1211216;

/// An object's header, and the bytes of its arrays.
struct petsc_object {
  bool is_matrix = false;
  bool is_dense = true;
  matrix_size size;
  int64_t entries = 0;
  std::string_view lengths;
  std::string_view columns;
  std::string_view values;
};

/// Takes arrays off the front of the bytes, and notes whether they ran out.
struct petsc_cursor {
  std::string_view take(int64_t count, std::size_t width) {
    fits = fits && count >= 0 && static_cast<std::size_t>(count) <= rest.size() / width;
    const std::string_view taken =
        rest.substr(0, fits ? static_cast<std::size_t>(count) * width : 0);
    rest.remove_prefix(taken.size());
    return taken;
  }

  numbers integers_in(std::string_view bytes) const {
    numbers found;
    append_numbers(bytes, {'i', index_bytes, std::endian::big}, found.parts);
    return found;
  }

  double integer() {
    const numbers found = integers_in(take(1, index_bytes));
    return fits ? found.real(0) : 0;
  }

  std::string_view rest;
  std::size_t index_bytes;
  bool fits = true;
};

petsc_cursor cursor_at(std::string_view start) {
  return {start, start.starts_with(std::string(4, '\0')) ? 8U : 4U};
}

/// `count` turns a size into an integer, or rejects it.
template <class Count>
petsc_object read_petsc_header(petsc_cursor& at, const Count& count) {
  petsc_object object;
  const double kind = at.integer();
  object.is_matrix = kind == matrix_class;
  at.fits = at.fits && (object.is_matrix || kind == vector_class);
  object.size.rows = count(at.integer());
  object.size.cols = object.is_matrix ? count(at.integer()) : 1;
  const double stored = object.is_matrix ? at.integer() : -1;
  object.is_dense = stored == -1;
  object.entries = object.is_dense ? object.size.rows * object.size.cols : count(stored);
  return object;
}

/// None unless they fill the file.
std::vector<petsc_object> objects_in(petsc_cursor at, std::size_t scalar_bytes) {
  const auto count = [&](double value) {
    at.fits = at.fits && is_count(value);
    return at.fits ? static_cast<int64_t>(value) : 0;
  };
  std::vector<petsc_object> objects;
  while (at.fits && !at.rest.empty()) {
    petsc_object& object = objects.emplace_back(read_petsc_header(at, count));
    if (!object.is_dense) {
      object.lengths = at.take(object.size.rows, at.index_bytes);
      object.columns = at.take(object.entries, at.index_bytes);
    }
    object.values = at.take(object.entries, scalar_bytes);
  }
  return at.fits ? objects : std::vector<petsc_object>();
}

any_matrix value_of(const input_stream& in, const petsc_cursor& file, const petsc_object& object,
                    std::size_t scalar_bytes) {
  numbers values{.is_complex = scalar_bytes == 16};
  append_numbers(object.values, {'f', std::min<std::size_t>(scalar_bytes, 8), std::endian::big},
                 values.parts);
  if (object.is_dense) return dense_matrix(in, object.size, values, layout::row_major);
  numbers offsets{{0}};
  for (const double length : file.integers_in(object.lengths).parts)
    offsets.parts.push_back(offsets.parts.back() + length);
  sparse_builder a(in, object.size, object.entries, values.is_complex);
  a.add_compressed(layout::row_major, offsets, file.integers_in(object.columns), &values);
  return a.finish();
}

/// As in PETSc's examples, a lone matrix's first vector is b, and its second a guess.
void assign_roles(std::vector<item>& items, const std::vector<petsc_object>& objects) {
  if (!objects.front().is_matrix || std::ranges::count_if(objects, &petsc_object::is_matrix) > 1)
    return;
  constexpr std::array roles{role::matrix, role::right_hand_side, role::guess};
  for (std::size_t k = 0; k < std::min(items.size(), roles.size()); ++k)
    items[k].role = roles.at(k);
}

}  // namespace

bool is_petsc_binary(std::string_view start) {
  const double kind = cursor_at(start).integer();
  return kind == matrix_class || kind == vector_class;
}

std::vector<item> read_petsc_binary(input_stream& in) {
  petsc_cursor start = cursor_at(in.start());
  const petsc_object first =
      read_petsc_header(start, [&](double value) { return count_of(in, value, "size"); });
  check_claim(in, first.size, first.entries);

  std::string bytes;
  for (std::string_view more = in.next_bytes(1); !more.empty(); more = in.next_bytes(1 << 20))
    bytes += more;
  const petsc_cursor file = cursor_at(bytes);
  for (const std::size_t scalar_bytes : {8U, 16U, 4U}) {
    const std::vector<petsc_object> objects = objects_in(file, scalar_bytes);
    if (objects.empty()) continue;
    std::vector<item> items;
    items.reserve(objects.size());
    for (const petsc_object& object : objects)
      items.push_back({fmt::format("{}{}", object.is_matrix ? "mat" : "vec", items.size() + 1),
                       role::other, value_of(in, file, object, scalar_bytes)});
    assign_roles(items, objects);
    return items;
  }
  fail(in, "this PETSc file is cut short, or holds something other than matrices and vectors");
}

}  // namespace clsolve::files
