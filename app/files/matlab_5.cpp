// MATLAB's .mat files of versions 5 to 7: nested elements, each with its type and its length in
// front. matio is no use for them, since it allocates whatever a damaged element claims.

#include "files/binary.hpp"
#include "files/formats.hpp"

#include <zlib.h>

namespace clsolve::files {
namespace {

constexpr std::size_t file_header_bytes = 128;
constexpr int array_element = 14;
constexpr int compressed_element = 15;
constexpr int deepest_struct = 32;

enum array_class : std::uint8_t { struct_class = 2, sparse_class = 5, last_numeric_class = 15 };

[[noreturn]] void fail_as_broken(const input_stream& in) {
  fail(in, "this MATLAB file is damaged or cut short");
}

struct element_tag {
  int type = 0;
  int64_t bytes = 0;
  /// Those that follow the data, to end the element on a multiple of 8.
  int64_t padding = 0;
};

/// Takes the elements that lie in the next so many bytes.
class element_reader {
 public:
  element_reader(input_stream& in, std::endian order, int64_t bytes = INT64_MAX)
      : in_(in), order_(order), left_(bytes) {}

  /// Nothing at the end of the input.
  std::optional<element_tag> next_tag() {
    const std::string_view first = in_.next_bytes(4);
    if (first.empty()) return std::nullopt;
    const int64_t type = integer_in(first);
    // A small element has its length and its type in one word, and its data in the next.
    if (const int64_t bytes = type >> 16; bytes > 0) {
      if (bytes > 4) fail_as_broken(in_);
      left_ -= 4;
      return element_tag{static_cast<int>(type & 0xFFFF), bytes, 4 - bytes};
    }
    const int64_t bytes = integer_in(in_.next_bytes(4));
    left_ -= 8;
    if (bytes > left_) fail_as_broken(in_);
    return element_tag{static_cast<int>(type), bytes, -bytes & 7};
  }

  element_tag tag() {
    const std::optional<element_tag> found = next_tag();
    if (!found) fail_as_broken(in_);
    return *found;
  }

  numbers values_of(const element_tag& tag) {
    // By the type's number. The last three are text.
    constexpr std::string_view kinds = "-iuiuiuf-f--iu--uuu";
    constexpr std::string_view widths = "-1122444-8--88--124";
    const auto type = static_cast<std::size_t>(tag.type);
    if (type >= kinds.size() || kinds[type] == '-') fail_as_broken(in_);
    const int64_t width = widths[type] - '0';
    if (tag.bytes % width != 0) fail_as_broken(in_);
    check_claim(in_, {}, tag.bytes / width);
    numbers values{read_numbers(in_, tag.bytes / width,
                                {kinds[type], static_cast<std::size_t>(width), order_})};
    left_ -= tag.bytes;
    skip(std::min(tag.padding, left_));
    return values;
  }

  numbers values() { return values_of(tag()); }

  std::string text() {
    const std::vector<double> codes = values().parts;
    std::string letters(codes.size(), ' ');
    std::ranges::transform(codes, letters.begin(), [](double code) {
      return code >= 0 && code < 128 ? static_cast<char>(code) : '?';
    });
    return letters;
  }

  /// The reader of what is inside an element. It must be finished before this one goes on.
  element_reader inside(const element_tag& tag) {
    left_ -= tag.bytes;
    return {in_, order_, tag.bytes};
  }

  void finish() { skip(left_); }
  bool is_empty() const { return left_ == 0; }
  const input_stream& input() const { return in_; }

 private:
  int64_t integer_in(std::string_view bytes) const {
    std::vector<double> found;
    append_numbers(bytes, {'u', 4, order_}, found);
    if (found.empty()) fail_as_broken(in_);
    return static_cast<int64_t>(found[0]);
  }

  void skip(int64_t count) {
    left_ -= count;
    while (count > 0) {
      const std::string_view more =
          in_.next_bytes(static_cast<std::size_t>(std::min<int64_t>(count, 1 << 16)));
      if (more.empty()) fail_as_broken(in_);
      count -= std::ssize(more);
    }
  }

  input_stream& in_;
  std::endian order_;
  int64_t left_;
};

/// Inflates the next `length` bytes of the file.
class inflater {
 public:
  inflater(input_stream& in, int64_t length) : in_(in), left_(length) {
    if (inflateInit(&stream_) != Z_OK) throw std::bad_alloc();
  }
  inflater(const inflater&) = delete;
  inflater& operator=(const inflater&) = delete;
  ~inflater() { inflateEnd(&stream_); }

  std::size_t read(char* to, std::size_t count) {
    stream_.next_out = reinterpret_cast<Bytef*>(to);
    stream_.avail_out = static_cast<uInt>(count);
    while (stream_.avail_out > 0 && status_ != Z_STREAM_END) {
      if (stream_.avail_in == 0 && left_ > 0) take_more();
      status_ = inflate(&stream_, Z_NO_FLUSH);
      if (status_ != Z_OK && status_ != Z_STREAM_END) fail_as_broken(in_);
    }
    while (status_ == Z_STREAM_END && left_ > 0) take_more();
    return count - stream_.avail_out;
  }

 private:
  void take_more() {
    const std::string_view more =
        in_.next_bytes(static_cast<std::size_t>(std::min<int64_t>(left_, 1 << 16)));
    if (more.empty()) fail_as_broken(in_);
    left_ -= std::ssize(more);
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(more.data()));
    stream_.avail_in = static_cast<uInt>(more.size());
  }

  input_stream& in_;
  int64_t left_;
  z_stream stream_{};
  int status_ = Z_OK;
};

struct array_flags {
  int kind;
  bool is_logical;
  bool is_complex;
};

array_flags read_flags(element_reader& array) {
  const numbers words = array.values();
  if (words.size() == 0 || !is_count(words.real(0))) fail_as_broken(array.input());
  const auto bits = static_cast<int>(words.real(0));
  return {bits & 0xFF, (bits & 0x200) != 0, (bits & 0x800) != 0};
}

stored_matrix read_sparse(element_reader& array, const array_flags& flags, matrix_size size) {
  numbers rows = array.values();
  const numbers offsets = array.values();
  element_tag tag = array.tag();
  if (offsets.size() == 0) fail_as_broken(array.input());
  const int64_t count = count_of(array.input(), offsets.parts.back(), "number of entries");
  // MATLAB says that a logical matrix's bytes are doubles.
  if (flags.is_logical && tag.bytes < 2 * count) tag.type = 2;
  numbers values = array.values_of(tag);
  if (flags.is_complex) values = complex_of(values, array.values());
  if (count > std::min(rows.size(), values.size())) fail_as_broken(array.input());
  // The arrays may have room to spare.
  rows.parts.resize(static_cast<std::size_t>(count));
  values.parts.resize(rows.parts.size() * (values.is_complex ? 2 : 1));
  sparse_builder a(array.input(), size, count, values.is_complex);
  a.add_compressed(layout::column_major, offsets, rows, &values);
  return a.finish();
}

item read_dense(element_reader& array, const array_flags& flags, matrix_size size,
                const std::string& name) {
  numbers values = array.values();
  if (flags.is_complex) values = complex_of(values, array.values());
  // Octave gives a sparse logical matrix the class of a dense one.
  if (flags.is_logical && values.size() != size.rows * size.cols)
    return {
        name, role::other, {}, "it is a sparse logical matrix from Octave; convert it to double"};
  return variable_item(name, dense_matrix(array.input(), size, values, layout::column_major));
}

void read_array(element_reader& array, std::string name, int depth, std::vector<item>& items);

void read_fields(element_reader& array, const std::string& name, int depth,
                 std::vector<item>& items) {
  const numbers width = array.values();
  const std::string names = array.text();
  if (names.empty()) return;
  if (width.size() != 1 || !is_count(width.real(0) - 1)) fail_as_broken(array.input());
  const auto each = static_cast<std::size_t>(width.real(0));
  for (std::size_t start = 0; start < names.size(); start += each) {
    const std::string field = names.substr(start, std::min<std::size_t>(each, 64));
    element_reader value = array.inside(array.tag());
    read_array(value, fmt::format("{}.{}", name, field.c_str()), depth + 1, items);
    value.finish();
  }
}

/// Passes over all but numbers and single structs. A variable's name is in its array, while a
/// field's is given.
void read_array(element_reader& array, std::string name, int depth, std::vector<item>& items) {
  if (array.is_empty() || depth > deepest_struct) return;
  const array_flags flags = read_flags(array);
  if (flags.kind != struct_class && (flags.kind < sparse_class || flags.kind > last_numeric_class))
    return;
  const std::vector<double> lengths = array.values().parts;
  const std::string own_name = array.text();
  if (depth == 0) name = own_name.substr(0, 64);
  // One with no name is MATLAB's own store for objects.
  if (name.empty() || lengths.size() < 2 || std::ranges::count(lengths, 0.0) > 0) return;
  if (flags.kind == struct_class) {
    if (lengths == std::vector{1.0, 1.0}) read_fields(array, name, depth, items);
    return;
  }
  if (lengths.size() > 2) return items.push_back(array_of_many_dimensions(name, lengths.size()));
  const matrix_size size{count_of(array.input(), lengths[0], "number of rows"),
                         count_of(array.input(), lengths[1], "number of columns")};
  items.push_back(flags.kind == sparse_class ? variable_item(name, read_sparse(array, flags, size))
                                             : read_dense(array, flags, size, name));
}

/// `unpacked` counts the bytes of all the variables.
void read_compressed(input_stream& in, std::endian order, int64_t length, int64_t& unpacked,
                     std::vector<item>& items) {
  inflater packed(in, length);
  const auto source = [&](char* to, std::size_t count) {
    const std::size_t got = packed.read(to, count);
    unpacked += static_cast<int64_t>(got);
    in.check_unpacked(unpacked);
    return got;
  };
  input_stream contents(in, in.name(), source, length * detail::best_deflate_ratio);
  element_reader elements(contents, order);
  const element_tag tag = elements.tag();
  if (tag.type != array_element) fail_as_broken(in);
  element_reader array = elements.inside(tag);
  read_array(array, "", 0, items);
  // The checksum is at the end. Octave can get an array's length wrong, so that is no guide.
  while (!contents.next_bytes(1 << 16).empty()) {
  }
}

}  // namespace

bool is_matlab_5(std::string_view start) {
  using namespace std::string_view_literals;
  const std::string_view version = start.substr(std::min(file_header_bytes - 4, start.size()), 4);
  return version == "\0\1IM"sv || version == "\1\0MI"sv || start.starts_with("MATLAB 5.0 MAT-file");
}

std::vector<item> read_matlab_5(input_stream& in) {
  const std::string_view header = in.next_bytes(file_header_bytes);
  if (header.size() < file_header_bytes) fail_as_broken(in);
  const std::endian order = header.ends_with("IM") ? std::endian::little : std::endian::big;
  element_reader elements(in, order);
  std::vector<item> items;
  int64_t unpacked = 0;
  while (const std::optional<element_tag> tag = elements.next_tag()) {
    if (tag->type == compressed_element) {
      read_compressed(in, order, tag->bytes, unpacked, items);
      continue;
    }
    if (tag->type != array_element) fail_as_broken(in);
    element_reader array = elements.inside(*tag);
    read_array(array, "", 0, items);
    array.finish();
  }
  return items;
}

}  // namespace clsolve::files
