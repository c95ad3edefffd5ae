// PETSc's binary files: matrices and vectors one after another, big-endian. Nothing says what a
// scalar is. Its width is the one with which the objects end where the file does, and its values
// must tell a real number from a complex one of half the precision.

#include "files/binary.hpp"
#include "files/formats.hpp"
#include "files/petsc_scalars.hpp"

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
  /// Whether this is a real vector in a complex file.
  bool is_half_as_wide = false;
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

bool is_between_objects(petsc_cursor at) {
  if (at.rest.empty()) return at.fits;
  const double kind = at.integer();
  return kind == matrix_class || kind == vector_class;
}

/// None unless they fill the file. After a system and its b, a complex one may have real vectors.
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
    petsc_cursor if_real = at;
    if_real.take(object.entries, scalar_bytes / 2);
    object.is_half_as_wide = objects.size() > 2 && !object.is_matrix && object.entries > 0 &&
                             scalar_bytes > 4 && is_between_objects(if_real);
    object.values = at.take(object.entries, scalar_bytes / (object.is_half_as_wide ? 2 : 1));
  }
  return at.fits ? objects : std::vector<petsc_object>();
}

scalar_type type_with(std::size_t bytes, bool complex_type) {
  auto type = scalar_type::real_single;
  while (bytes_of(type) != bytes || is_complex(type) != complex_type)
    type = static_cast<scalar_type>(static_cast<int>(type) + 1);
  return type;
}

/// Double precision is by far the commonest, so the other type needs strong evidence.
scalar_type type_shown_by(const input_stream& in, const std::vector<petsc_object>& objects,
                          std::size_t width) {
  if (width == 4 || width == 32) return type_with(width, width == 32);
  std::vector<std::string_view> arrays;
  for (const petsc_object& object : objects)
    if (!object.is_half_as_wide) arrays.push_back(object.values);
  const auto [as_real, as_complex, has_second_halves] = weigh_types(arrays, width);
  if (arrays.size() < objects.size() && as_complex <= as_real) return type_with(width, true);

  const scalar_type common = type_with(width, width == 16);
  const scalar_type rare = type_with(width, width != 16);
  const auto [common_cost, rare_cost] =
      width == 8 ? std::pair(as_real, as_complex) : std::pair(as_complex, as_real);
  if (common_cost < rare_cost || common_cost == 0) return common;
  if (has_second_halves && 2 * rare_cost < common_cost) return rare;
  fail(in,
       "a PETSc file does not say what its scalars are, and these could be of two types; give "
       "--scalar-type {} or --scalar-type {}",
       name_of(common), name_of(rare));
}

stored_matrix value_of(const input_stream& in, const petsc_cursor& file, const petsc_object& object,
                       scalar_type type) {
  const numbers values = scalars_in(
      object.values, object.is_half_as_wide ? type_with(bytes_of(type) / 2, false) : type);
  if (object.is_dense) return dense_matrix(in, object.size, values, layout::row_major);
  numbers offsets{{0}};
  for (const double length : file.integers_in(object.lengths).parts)
    offsets.parts.push_back(offsets.parts.back() + length);
  sparse_builder a(in, object.size, object.entries, values.is_complex);
  a.add_compressed(layout::row_major, offsets, file.integers_in(object.columns), &values);
  return a.finish();
}

std::vector<item> items_from(const input_stream& in, const petsc_cursor& file,
                             const std::vector<petsc_object>& objects, scalar_type type) {
  // As in PETSc's examples, a lone matrix's first vector is b, and its second a guess.
  constexpr std::array roles{role::matrix, role::right_hand_side, role::guess};
  const bool has_roles =
      objects.front().is_matrix && std::ranges::count_if(objects, &petsc_object::is_matrix) == 1;
  const bool is_rare = type == scalar_type::complex_single || type == scalar_type::real_quadruple;
  std::vector<item> items;
  for (const petsc_object& object : objects) {
    const std::size_t k = items.size();
    items.push_back({.name = fmt::format("{}{}", object.is_matrix ? "mat" : "vec", k + 1),
                     .role = has_roles && k < roles.size() ? roles.at(k) : role::other,
                     .value = value_of(in, file, object, type),
                     .is_whole_file = objects.size() == 1,
                     .rare_scalar = is_rare ? std::optional(type) : std::nullopt});
  }
  return items;
}

}  // namespace

bool is_petsc_binary(std::string_view start) {
  return !start.empty() && is_between_objects(cursor_at(start));
}

std::vector<item> read_petsc_binary(input_stream& in, std::optional<scalar_type> scalar) {
  petsc_cursor start = cursor_at(in.start());
  const petsc_object first =
      read_petsc_header(start, [&](double value) { return count_of(in, value, "size"); });
  check_claim(in, first.size, first.entries);

  std::string bytes;
  for (std::string_view more = in.next_bytes(1); !more.empty(); more = in.next_bytes(1 << 20))
    bytes += more;
  const petsc_cursor file = cursor_at(bytes);
  for (const std::size_t width : {8U, 16U, 4U, 32U}) {
    if (scalar && bytes_of(*scalar) != width) continue;
    const std::vector<petsc_object> objects = objects_in(file, width);
    if (objects.empty()) continue;
    const scalar_type type = scalar ? *scalar : type_shown_by(in, objects, width);
    if (is_complex(type) || std::ranges::none_of(objects, &petsc_object::is_half_as_wide))
      return items_from(in, file, objects, type);
  }
  fail(in, "this PETSc file is cut short, or holds something other than matrices and vectors{}",
       scalar ? fmt::format(" of the type {}", name_of(*scalar)) : "");
}

}  // namespace clsolve::files
