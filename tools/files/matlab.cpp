// MATLAB's .mat files, through matio. The fields of a struct are called NAME.FIELD.

#include "files/binary.hpp"
#include "files/formats.hpp"

#include <matio.h>
#include <zlib.h>

#include <algorithm>
#include <fstream>
#include <memory>

namespace clsolve::files {
namespace {

/// matio reports some faults only to its log, of which a process has one.
std::string matio_fault;

// NOLINTNEXTLINE(readability-non-const-parameter)
void note_matio_fault(int level, char* message) {
  if (level <= MATIO_LOG_LEVEL_CRITICAL && matio_fault.empty()) matio_fault = message;
}

[[noreturn]] void fail_as_damaged(const input_stream& in) {
  fail(in, "this MATLAB file is damaged or cut short{}",
       matio_fault.empty() ? "" : ": " + excerpt(matio_fault));
}

/// Whether the next `length` bytes are a zlib stream with the right checksum.
bool inflates(std::ifstream& file, int64_t length) {
  z_stream stream{};
  if (inflateInit(&stream) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> owner(&stream, inflateEnd);
  std::vector<char> packed(1 << 16);
  std::vector<Bytef> discarded(packed.size());
  int status = Z_OK;
  while (status == Z_OK) {
    if (stream.avail_in == 0) {
      length -= file.read(packed.data(), std::min<int64_t>(length, std::ssize(packed))).gcount();
      stream.next_in = reinterpret_cast<Bytef*>(packed.data());
      stream.avail_in = static_cast<uInt>(file.gcount());
    }
    stream.next_out = discarded.data();
    stream.avail_out = static_cast<uInt>(discarded.size());
    status = inflate(&stream, Z_NO_FLUSH);
  }
  return status == Z_STREAM_END;
}

/// In versions 5 to 7, each variable starts with its type and its length. matio takes a file that
/// ends inside a variable for a whole one, and uses compressed data before it is checked.
void require_whole_variables(const input_stream& in, const std::filesystem::path& path) {
  constexpr std::size_t header = 128;
  const std::endian order =
      in.start().substr(header - 2).starts_with("IM") ? std::endian::little : std::endian::big;
  std::ifstream file(path, std::ios::binary);
  std::array<char, 8> tag{};
  int64_t end = header;
  while (file.seekg(end).read(tag.data(), tag.size())) {
    std::vector<double> type_and_length;
    append_numbers({tag.data(), tag.size()}, {'u', 4, order}, type_and_length);
    const auto length = static_cast<int64_t>(type_and_length[1]);
    if (static_cast<int64_t>(type_and_length[0]) == MAT_T_COMPRESSED && !inflates(file, length))
      fail_as_damaged(in);
    end += std::ssize(tag) + length;
  }
  if (end != in.max_bytes()) fail_as_damaged(in);
}

std::vector<double> real_parts(const input_stream& in, const void* data, matio_types type,
                               std::size_t count) {
  char kind = type == MAT_T_DOUBLE || type == MAT_T_SINGLE ? 'f' : 'u';
  if (type == MAT_T_INT8 || type == MAT_T_INT16 || type == MAT_T_INT32 || type == MAT_T_INT64)
    kind = 'i';
  const std::size_t width = Mat_SizeOf(type);
  std::vector<double> parts;
  if (count > 0 &&
      (data == nullptr || !append_numbers({static_cast<const char*>(data), count * width},
                                          {kind, width, std::endian::native}, parts)))
    fail_as_damaged(in);
  return parts;
}

numbers numbers_of(const input_stream& in, const matvar_t& v, const void* data, std::size_t count) {
  if (v.isComplex == 0 || data == nullptr) return {real_parts(in, data, v.data_type, count)};
  const auto& split = *static_cast<const mat_complex_split_t*>(data);
  const std::vector<double> real = real_parts(in, split.Re, v.data_type, count);
  const std::vector<double> imaginary = real_parts(in, split.Im, v.data_type, count);
  numbers both{.is_complex = true};
  for (std::size_t k = 0; k < count; ++k)
    both.parts.insert(both.parts.end(), {real[k], imaginary[k]});
  return both;
}

any_matrix sparse_of(const input_stream& in, const matvar_t& v, matrix_size size) {
  const auto* a = static_cast<const mat_sparse_t*>(v.data);
  if (a == nullptr || a->jc == nullptr || a->njc == 0) fail_as_damaged(in);
  const std::size_t entries = a->jc[a->njc - 1];
  if (entries > a->nir || entries > a->ndata) fail_as_damaged(in);
  const numbers values = numbers_of(in, v, a->data, entries);
  sparse_builder built(in, size, values.size(), values.is_complex);
  built.add_compressed(layout::column_major, {real_parts(in, a->jc, MAT_T_UINT32, a->njc)},
                       {real_parts(in, a->ir, MAT_T_UINT32, entries)}, &values);
  return built.finish();
}

/// Nothing unless it is an array of numbers with two dimensions, and not empty.
std::optional<any_matrix> read_variable(const input_stream& in, mat_t* file, matvar_t& v) {
  const bool is_sparse = v.class_type == MAT_C_SPARSE;
  if ((!is_sparse && (v.class_type < MAT_C_DOUBLE || v.class_type > MAT_C_UINT64)) || v.rank != 2 ||
      v.dims[0] == 0 || v.dims[1] == 0)
    return std::nullopt;
  const auto dimensions = [&] {
    return matrix_size{count_of(in, static_cast<double>(v.dims[0]), "number of rows"),
                       count_of(in, static_cast<double>(v.dims[1]), "number of columns")};
  };
  const matrix_size size = dimensions();
  const int64_t stored = is_sparse ? size.cols : size.rows * size.cols;
  if (stored / detail::best_deflate_ratio > in.max_bytes())
    fail(in, "the file is too short to hold a {} by {} matrix", size.rows, size.cols);
  if (Mat_VarReadDataAll(file, &v) != 0 || !matio_fault.empty()) fail_as_damaged(in);
  // In version 4, a sparse matrix's size comes with its entries.
  if (is_sparse) return sparse_of(in, v, dimensions());
  return dense_matrix(in, size, numbers_of(in, v, v.data, static_cast<std::size_t>(stored)),
                      layout::column_major);
}

/// Why one that was not read may yet be the matrix. Empty for text, cells and objects.
std::string fault_in_variable(const matvar_t& v) {
  if (v.class_type == MAT_C_EMPTY && v.rank >= 2 && v.dims[0] > 1 && v.dims[1] > 1)
    return "matio does not know its class; save the file as version 7";
  if (v.rank <= 2 || v.class_type < MAT_C_DOUBLE || v.class_type > MAT_C_UINT64) return "";
  return fmt::format("it has {} dimensions, but a matrix has 2", v.rank);
}

void add_variable(const input_stream& in, mat_t* file, matvar_t& v, const std::string& name,
                  std::vector<item>& items) {
  if (v.class_type == MAT_C_STRUCT && v.rank == 2 && v.dims[0] == 1 && v.dims[1] == 1) {
    char* const* fields = Mat_VarGetStructFieldnames(&v);
    for (unsigned k = 0; fields != nullptr && k < Mat_VarGetNumberOfFields(&v); ++k)
      if (matvar_t* field = Mat_VarGetStructFieldByIndex(&v, k, 0))
        add_variable(in, file, *field, fmt::format("{}.{}", name, fields[k]), items);
  } else if (std::optional<any_matrix> value = read_variable(in, file, v)) {
    // `Problem` is the struct of the SuiteSparse collection.
    const bool is_nested = std::ranges::count(name, '.') > 1;
    const role own = is_nested ? role::other : role_by_name(name.substr(name.find('.') + 1));
    items.push_back({name, name == "Problem.A" ? role::matrix : own, std::move(*value)});
  } else if (const std::string fault = fault_in_variable(v); !fault.empty()) {
    items.push_back({name, role::other, {}, fault});
  }
}

}  // namespace

std::vector<item> read_matlab(const input_stream& in, const std::filesystem::path& path) {
  matio_fault.clear();
  Mat_LogInitFunc("clsolve", note_matio_fault);
  const std::unique_ptr<mat_t, decltype(&Mat_Close)> file(
      Mat_Open(in.name().c_str(), MAT_ACC_RDONLY), Mat_Close);
  if (!file) fail_as_damaged(in);
  if (Mat_GetVersion(file.get()) == MAT_FT_MAT5) require_whole_variables(in, path);
  std::vector<item> items;
  using variable = std::unique_ptr<matvar_t, decltype(&Mat_VarFree)>;
  while (const variable v{Mat_VarReadNextInfo(file.get()), Mat_VarFree})
    // One with no name is MATLAB's own store for objects.
    if (v->name != nullptr && *v->name != '\0') add_variable(in, file.get(), *v, v->name, items);
  if (!matio_fault.empty()) fail_as_damaged(in);
  return items;
}

}  // namespace clsolve::files
