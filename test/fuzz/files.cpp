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
    const auto items = files::read_items(copy, {.layout = files::text_layout::dense});
    const auto& read = std::get<host_matrix<T>>(items.at(0).value);
    insist(read.rows() == a.rows() && read.values() == a.values(),
           "a matrix changed when it was written and read");
  }
}

bool check_any_file(std::string_view input) {
  static const scratch_folder scratch;
  overwrite(scratch.path / "input", input);
  bool accepted = false;
  for (const files::request& wanted :
       {files::request{}, {.base = index_base::zero}, {.role = files::role::right_hand_side}}) {
    const auto items = unless_refused(
        error_code::bad_file, [&] { return files::read_items(scratch.path / "input", wanted); });
    if (!items) continue;
    if (!std::exchange(accepted, true))
      for (const files::item& one : *items)
        std::visit([&](const auto& a) { check_copies(a, scratch.path / "copy"); }, one.value);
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

std::vector<std::string> text_seeds() {
  return {"row,col,value\n1,1,2.5\n2,1,-1\n2,2,1e3\n",
          "# A note\n2 2 3\n1 1 1 \n1 2 2\n2 2 3\n",
          "Title;;\n;a;b\n\"x\";1,5;2\n\"y\";-3;4,25\n",
          "0 1 0 1\n0 0 1\n1 1 2\n",
          "0 1\n0 1.5\n1 2\n",
          "Vec Object: 1 MPI process\n  type: seq\n1. + 2. i\n3.\n",
          "(1+2j) 3e-1-4e+1i (1.5,2) 1.0-100\n",
          "\ta\tb\n0\t1\t2\n1\t3\t4\n",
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
          {"npy", check_any_file, npy_seeds},
#ifdef CLSOLVE_WITH_LIBARCHIVE
          {"archive", check_any_file, archive_seeds},
#endif
          {"text", check_any_file, text_seeds}};
}

}  // namespace clsolve::test
