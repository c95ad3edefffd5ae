// The command's readers of other programs' files.

#include "files/files.hpp"

#include "fuzz/targets.hpp"
#include "support/scratch_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

namespace clsolve::test {
namespace {

using namespace std::string_literals;

/// A dense matrix reads back from what the command writes.
template <class T>
void check_copies(const host_matrix<T>& a, const std::filesystem::path& copy) {
  const auto is_nan = [](const T& value) {
    return std::isnan(std::real(value)) || std::isnan(std::imag(value));
  };
  if (!a.is_dense() || a.values().empty() || std::ranges::any_of(a.values(), is_nan)) return;
  for (const auto format : {files::output_format::npy, files::output_format::csv}) {
    files::write(copy, a, format);
    const auto items = files::read_items(copy, {.options = {.layout = files::text_layout::dense}});
    const auto& read = std::get<host_matrix<T>>(items.at(0).value);
    insist(read.rows() == a.rows() && read.values() == a.values(),
           "a matrix changed when it was written and read");
  }
}

bool check_any_file(std::string_view input) {
  static const scratch_folder scratch;
  overwrite(scratch.path / "input", input);
  bool accepted = false;
  for (const files::request& wanted : {files::request{},
                                       {.options = {.symmetry = matrix_symmetry::hermitian,
                                                    .base = index_base::zero,
                                                    .decimal = files::decimal_mark::comma}},
                                       {.role = files::role::right_hand_side, .rows = 2}}) {
    const auto items = unless_refused(
        error_code::bad_file, [&] { return files::read_items(scratch.path / "input", wanted); });
    if (!items) continue;
    const bool is_first = !std::exchange(accepted, true);
    for (const files::item& one : *items) {
      const auto settled =
          unless_refused(error_code::bad_file, [&] { return files::settle(one, wanted, "input"); });
      if (settled && is_first)
        std::visit([&](const auto& a) { check_copies(a, scratch.path / "copy"); }, *settled);
    }
  }
  return accepted;
}

std::vector<std::string> harwell_boeing_seeds() {
  return {
      "Title\n 5 1 1 1 2\nRUA 2 2 3 0\n(3I2) (3I1) (1P,3D9.2) (2F5.1)\nFGN 1\n"
      " 1 3 4\n122\n 1.00D+00-2.00-100 3.00E 01\n  1.0   20\n 0.5 0.5\n",
      "\n 6 1 1 1 3\ncha 2 2 2 0\n(3I2) (3I2) (4(1X,E8.1)) (4E9.1)\nM 1 1\n"
      " 1 3 3\n 1 2\n 1.0 0.0 2.0 3.0\n 1 2\n 2\n 1.0 2.0\n",
      "Elements\r\n 4 1 1 1 1\r\nRSE 3 2 4 6\r\n(3I2) (4I2) (6F4.1) (4F4.1)\r\nM 1\r\n"
      " 1 3 5\r\n 1 2 2 3\r\n 2.0-1.0 2.0 2.0-1.0 2.0\r\n 1.0 1.0 1.0 1.0\r\n"};
}

/// Little-endian, or else big-endian as PETSc's are.
template <class T>
std::string bytes_of(std::initializer_list<T> values, bool reversed = false) {
  std::string bytes;
  for (const T value : values) {
    auto one = std::bit_cast<std::array<char, sizeof(T)>>(value);
    if (reversed == (std::endian::native == std::endian::little)) std::ranges::reverse(one);
    bytes.append(one.data(), one.size());
  }
  return bytes;
}

std::vector<std::string> petsc_seeds() {
  return {bytes_of({1211216, 2, 2, 3, 2, 1, 0, 1, 1}, true) + bytes_of({1., 2., 3.}, true) +
              bytes_of({1211214, 2}, true) + bytes_of({4., 5.}, true),
          bytes_of<std::int64_t>({1211216, 1, 2, -1}, true) + bytes_of({1., 2., 3., 4.}, true)};
}

std::string npy(std::string_view type, std::string_view shape, const std::string& values) {
  const std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}\n", type, shape);
  return "\x93NUMPY\1\0"s + bytes_of({static_cast<std::int16_t>(header.size())}) + header + values;
}

std::vector<std::string> npy_seeds() {
  return {npy("<f8", "2, 1", bytes_of({1., 2.})), npy(">c8", "1,", bytes_of({1.F, 2.F}, true)),
          npy("|b1", "", "\1")};
}

std::string matlab_element(std::int32_t type, std::string data) {
  const std::string tag = bytes_of({type, static_cast<std::int32_t>(data.size())});
  data.resize((data.size() + 7) / 8 * 8);
  return tag + data;
}

std::vector<std::string> matlab_seeds() {
  const auto integers = [](std::initializer_list<std::int32_t> values) {
    return matlab_element(5, bytes_of(values));
  };
  const auto array = [&](std::int32_t flags, std::int32_t order, const std::string& contents) {
    return matlab_element(
        14, integers({flags, 0}) + integers({order, order}) + matlab_element(1, "A") + contents);
  };
  const std::string header = fmt::format("{:124}", "MATLAB 5.0 MAT-file") + "\0\1IM"s;
  const std::string sparse =
      array(5, 2, integers({1, 0}) + integers({0, 1, 2}) + matlab_element(9, bytes_of({1., 2.})));
  return {bytes_of({0, 1, 1, 1, 2}) + "A\0"s + bytes_of({1., 2.}),
          bytes_of({1002, 2, 3, 0, 2}, true) + "A\0"s + bytes_of({1., 2., 2., 2., 5., 0.}, true),
          header + array(0x806, 1, integers({3}) + integers({4})) + sparse,
          header + array(2, 1, integers({2}) + matlab_element(1, "K\0"s) + sparse)};
}

std::vector<std::string> text_seeds() {
  const std::string octave =
      "# name: s\n# type: scalar struct\n# length: 2\n# name: A\n# type: sparse matrix\n"
      "# nnz: 1\n# rows: 1\n# columns: 1\n1 1 (2,1)\n# name: b\n# type: int8 matrix\n"
      "# ndims: 2\n1 1\n3\n# name: r\n# type: range\n1 3 1\n";
  return {"row,col,value\n1,1,2.5\n2,1,-1\n2,2,1e3\n",
          "# A note\n2 2 3\n1 1 1 \n1 2 2\n2 2 3\n",
          "Title;;\n;a;b\n\"x\";1,5;2\n\"y\";-3;4,25\n",
          "0 1 0 1\n0 0 1\n1 1 2\n",
          "0 1\n0 1.5\n1 2\n",
          "Vec Object: 1 MPI process\n  type: seq\n1. + 2. i\n3.\n",
          "(1+2j) 3e-1-4e+1i (1.5,2) 1.0-100\n",
          "\ta\tb\n0\t1\t2\n1\t3\t4\n",
          "1,1, 1,1, 4.0\n-2,1, 1,1, -1.0\n-2,1, -2,1, 4.0\n",
          "bus,101,102\n101,1.0 + 2.0im,2\n102,3,4\n",
          "0,1\n1.0,2.0\n3.0,4.0\n",
          "row,value\n2,1.5\n1,2\n",
          "% Size\nzzz = zeros(1,3);\nzzz = [\n1 1 4\n];\nA = spconvert(zzz);\nb = [1; 2];\n",
          octave,
          "# j i v\n1 1 1\n2 1 2\n",
          "%%MatrixMarket matrix coordinate real general\n%%AMGX 1 1 rhs\n1 1 1\n1 1 2\n3\n"};
}

#ifdef CLSOLVE_WITH_LIBARCHIVE
/// A zip file's checksums would keep every change from the readers of its members.
std::string tar_member(const std::string& name, std::string bytes) {
  std::string header(512, '\0');
  header.replace(0, name.size(), name);
  header.replace(124, 11, fmt::format("{:011o}", bytes.size()));
  header.replace(148, 9, "        0");
  header.replace(257, 8, "ustar\0"s + "00");
  int sum = 0;
  for (const char c : header) sum += c;
  header.replace(148, 7, fmt::format("{:06o}{}", sum, '\0'));
  bytes.resize((bytes.size() + 511) / 512 * 512);
  return header + bytes;
}

std::vector<std::string> archive_seeds() {
  const auto integers = [](const std::string& name, std::initializer_list<std::int8_t> values) {
    return tar_member(name + ".npy",
                      npy("|i1", fmt::format("{},", values.size()), bytes_of(values)));
  };
  const auto sparse = [&](const std::string& format, const char* data_shape) {
    return tar_member("format.npy", npy("|S3", "", format)) + integers("shape", {2, 2}) +
           tar_member("data.npy", npy("<f4", data_shape, bytes_of({1.F, 2.F})));
  };
  return {sparse("csc", "2,") + integers("indptr", {0, 1, 2}) + integers("indices", {1, 0}),
          sparse("coo", "2,") + integers("row", {0, 1}) + integers("col", {1, 0}),
          sparse("dia", "1, 2") + integers("offsets", {-1}),
          sparse("bsr", "1, 2, 1") + integers("indptr", {0, 1}) + integers("indices", {1}),
          tar_member("a/a.mtx", "%%MatrixMarket matrix array real general\n1 1\n2\n")};
}
#endif

}  // namespace

std::vector<fuzz_target> file_targets() {
  return {{"harwell-boeing", check_any_file, harwell_boeing_seeds},
          {"petsc", check_any_file, petsc_seeds},
          {"matlab", check_any_file, matlab_seeds},
          {"npy", check_any_file, npy_seeds},
#ifdef CLSOLVE_WITH_LIBARCHIVE
          {"archive", check_any_file, archive_seeds},
#endif
          {"text", check_any_file, text_seeds}};
}

}  // namespace clsolve::test
