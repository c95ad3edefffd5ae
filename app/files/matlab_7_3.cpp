// MATLAB's .mat files of version 7.3, which are HDF5 inside, through matio.

#include "files/binary.hpp"
#include "files/formats.hpp"

#include <matio.h>

#ifdef __linux__
#include <sys/resource.h>
#include <unistd.h>
#endif

#include <algorithm>
#include <fstream>
#include <memory>

namespace clsolve::files {
namespace {

/// matio reports some faults only to its log, of which a process has one.
std::string matio_fault;

#ifdef __linux__
/// matio allocates whatever a file claims. While this lives, the process can grow by only so much.
class growth_limit {
 public:
  explicit growth_limit(double bytes) {
    getrlimit(RLIMIT_AS, &before_);
    double pages = 0;
    if (!(std::ifstream("/proc/self/statm") >> pages)) return;
    const double most = pages * getpagesize() + bytes;
    if (most >= static_cast<double>(before_.rlim_cur)) return;
    const rlimit lowered{static_cast<rlim_t>(most), before_.rlim_max};
    setrlimit(RLIMIT_AS, &lowered);
  }
  growth_limit(const growth_limit&) = delete;
  growth_limit& operator=(const growth_limit&) = delete;
  ~growth_limit() { setrlimit(RLIMIT_AS, &before_); }

 private:
  rlimit before_{};
};
#else
struct growth_limit {
  explicit growth_limit(double /*bytes*/) {}
};
#endif

/// Calls matio with room for the file's contents, and for HDF5's own caches.
template <class Call>
auto within_limit(const input_stream& in, const Call& call) {
  const growth_limit limit(32e6 + 2 * static_cast<double>(in.unpacking_limit()));
  return call();
}

[[noreturn]] void fail_as_damaged(const input_stream& in) {
  fail(in, "this MATLAB file is damaged, cut short, or claims more than --max-unpacked allows{}",
       matio_fault.empty() ? "" : ": " + excerpt(matio_fault));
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
  return complex_of({real_parts(in, split.Re, v.data_type, count)},
                    {real_parts(in, split.Im, v.data_type, count)});
}

stored_matrix sparse_of(const input_stream& in, const matvar_t& v, matrix_size size) {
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

class variable_reader {
 public:
  variable_reader(const input_stream& in, mat_t* file) : in_(in), file_(file) {}

  void add(matvar_t& v, const std::string& name) {
    const bool is_numeric = v.class_type >= MAT_C_SPARSE && v.class_type <= MAT_C_UINT64;
    if (v.rank < 2 || v.dims[0] == 0 || v.dims[1] == 0) return;
    if (v.class_type == MAT_C_STRUCT && v.rank == 2 && v.dims[0] == 1 && v.dims[1] == 1) {
      char* const* fields = Mat_VarGetStructFieldnames(&v);
      for (unsigned k = 0; fields != nullptr && k < Mat_VarGetNumberOfFields(&v); ++k)
        if (matvar_t* field = Mat_VarGetStructFieldByIndex(&v, k, 0))
          add(*field, fmt::format("{}.{}", name, fields[k]));
    } else if (is_numeric) {
      items.push_back(v.rank == 2
                          ? variable_item(name, value_of(v))
                          : array_of_many_dimensions(name, static_cast<std::size_t>(v.rank)));
    } else if (v.class_type == MAT_C_EMPTY && v.dims[0] > 1 && v.dims[1] > 1) {
      items.push_back(
          {name, role::other, {}, "matio does not know its class; save the file as version 7"});
    }
  }

  std::vector<item> items;

 private:
  stored_matrix value_of(matvar_t& v) {
    const matrix_size size{count_of(in_, static_cast<double>(v.dims[0]), "number of rows"),
                           count_of(in_, static_cast<double>(v.dims[1]), "number of columns")};
    const bool is_sparse = v.class_type == MAT_C_SPARSE;
    count_numbers(is_sparse ? size.cols : size.rows * size.cols);
    if (within_limit(in_, [&] { return Mat_VarReadDataAll(file_, &v); }) != 0 ||
        !matio_fault.empty())
      fail_as_damaged(in_);
    if (!is_sparse)
      return dense_matrix(
          in_, size, numbers_of(in_, v, v.data, static_cast<std::size_t>(size.rows * size.cols)),
          layout::column_major);
    if (v.data != nullptr) count_numbers(static_cast<const mat_sparse_t*>(v.data)->nir);
    return sparse_of(in_, v, size);
  }

  void count_numbers(int64_t count) {
    bytes_ += 8 * std::min(count, int64_t{1} << 56);
    in_.check_unpacked(bytes_);
  }

  const input_stream& in_;
  mat_t* file_;
  int64_t bytes_ = 0;
};

}  // namespace

std::vector<item> read_matlab_7_3(const input_stream& in, const std::filesystem::path& path) {
  matio_fault.clear();
  // The message is a char* before matio 1.5.27, and a const char* from then on.
  Mat_LogInitFunc("clsolve", [](int level, auto* message) {
    if (level <= MATIO_LOG_LEVEL_CRITICAL && matio_fault.empty()) matio_fault = message;
  });
  const std::unique_ptr<mat_t, decltype(&Mat_Close)> file(
      Mat_Open(reinterpret_cast<const char*>(path.u8string().c_str()), MAT_ACC_RDONLY), Mat_Close);
  if (!file || Mat_GetVersion(file.get()) != MAT_FT_MAT73) fail_as_damaged(in);
  variable_reader reader(in, file.get());
  using variable = std::unique_ptr<matvar_t, decltype(&Mat_VarFree)>;
  const auto next = [&] { return Mat_VarReadNextInfo(file.get()); };
  while (const variable v{within_limit(in, next), Mat_VarFree})
    if (v->name != nullptr) reader.add(*v, v->name);
  if (!matio_fault.empty()) fail_as_damaged(in);
  return std::move(reader.items);
}

}  // namespace clsolve::files
