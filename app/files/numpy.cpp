// NumPy's .npy files: a Python dictionary that describes the array, and then its bytes.

#include "files/numpy.hpp"

#include "files/binary.hpp"

namespace clsolve::files {
namespace {

std::string_view read_dictionary(input_stream& in) {
  const std::string_view signature = in.next_bytes(8);
  const std::size_t length_bytes = signature.size() == 8 && signature[6] == 1 ? 2 : 4;
  std::vector<double> length;
  append_numbers(in.next_bytes(length_bytes), {'u', length_bytes, std::endian::little}, length);
  if (length.empty() || length[0] > 1e6) fail(in, "the header of this NumPy file is damaged");
  return in.next_bytes(static_cast<std::size_t>(length[0]));
}

/// What follows the key and its colon.
std::string_view value_for(const input_stream& in, std::string_view dictionary,
                           std::string_view key) {
  const std::size_t colon = dictionary.find(':', dictionary.find(key));
  if (colon == std::string_view::npos) fail(in, "the header of this NumPy file has no {}", key);
  return trimmed(dictionary.substr(colon + 1));
}

std::vector<int64_t> shape_in(const input_stream& in, std::string_view tuple) {
  const std::size_t end = tuple.find(')');
  if (!tuple.starts_with('(') || end == std::string_view::npos)
    fail(in, "the shape in this NumPy file is damaged");
  std::string inside(tuple.substr(1, end - 1));
  std::ranges::replace_if(inside, [](char c) { return c == ',' || c == 'L'; }, ' ');
  std::vector<int64_t> shape;
  for (const std::string_view word : words_of(inside))
    shape.push_back(count_of(in, number_in(word).value_or(-1), "array's length"));
  return shape;
}

/// Of each real part. Nothing if it is not a number that can be read.
std::optional<number_type> number_type_of(std::string_view type) {
  const double bytes = type.size() > 2 ? number_in(type.substr(2)).value_or(0) : 0;
  if (!is_count(bytes) || bytes == 0) return std::nullopt;
  number_type found{type[1], static_cast<std::size_t>(bytes),
                    type[0] == '>' ? std::endian::big : std::endian::little};
  if (found.kind == 'b') found.kind = 'u';
  if (found.kind == 'c') found = {'f', found.bytes / 2, found.order};
  std::vector<double> none;
  return append_numbers({}, found, none) ? std::optional(found) : std::nullopt;
}

numbers read_elements(input_stream& in, const numpy_array& array, number_type type) {
  int64_t count = 1;
  for (const int64_t length : array.shape) {
    if (length > 0 && count > (int64_t{1} << 56) / length) fail(in, "the array is too large");
    count *= length;
  }
  check_claim(in, {}, count);
  const bool is_complex = array.type[1] == 'c';
  numbers values{read_numbers(in, is_complex ? 2 * count : count, type), is_complex};
  if (!in.next_bytes(1).empty()) fail(in, "the file goes on after its {} values", count);
  return values;
}

}  // namespace

numpy_array read_npy(input_stream& in) {
  const std::string_view dictionary = read_dictionary(in);
  const std::string_view type = value_for(in, dictionary, "descr");
  const std::string_view by_columns = value_for(in, dictionary, "fortran_order");
  if (type.empty() || !(by_columns.starts_with("True") || by_columns.starts_with("False")))
    fail(in, "the header of this NumPy file is damaged");
  numpy_array array;
  array.type = type.substr(1, type.find_first_of("'\"]", 1) - 1);
  array.shape = shape_in(in, value_for(in, dictionary, "shape"));
  if (by_columns.starts_with("True")) array.order = layout::column_major;
  if (const std::optional<number_type> number = number_type_of(array.type)) {
    array.values = read_elements(in, array, *number);
  } else {
    array.text = in.next_bytes(64);
    std::erase(array.text, '\0');
  }
  return array;
}

std::string fault_in(const numpy_array& array) {
  if (array.type.ends_with('O'))
    return "the array holds Python objects; save a sparse matrix with scipy.sparse.save_npz";
  if (!array.values)
    return fmt::format("the array's type is {}; save it as float64 or complex128",
                       excerpt(array.type));
  if (array.shape.size() <= 2) return "";
  return fmt::format("the array has {} dimensions, but a matrix has 2", array.shape.size());
}

stored_matrix matrix_of(const input_stream& in, const numpy_array& array) {
  if (!array.values || !fault_in(array).empty()) fail(in, "{}", fault_in(array));
  std::vector<int64_t> shape = array.shape;
  shape.resize(2, 1);
  return dense_matrix(in, {shape[0], shape[1]}, *array.values, array.order);
}

}  // namespace clsolve::files
