#include "files/formats.hpp"

#include "files/numpy.hpp"

#include <algorithm>
#include <array>

namespace clsolve::files {
namespace {

using namespace std::string_view_literals;

bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// A banner that is misspelled or misplaced counts, so that the file is not taken for triplets.
bool is_matrix_market(std::string_view start) {
  const std::string top = lower_case(start.substr(0, 4096));
  return has(top, "%matrixmarket") || has(top, "matrix coordinate ") || has(top, "matrix array ");
}

bool is_archive(std::string_view start) {
  constexpr std::array signatures{"PK\3\4"sv, "BZh"sv, "\xFD\x37zXZ"sv, "\x28\xB5\x2F\xFD"sv};
  constexpr std::size_t place_in_tar = 257;
  return std::ranges::any_of(signatures, [&](auto s) { return start.starts_with(s); }) ||
         (start.size() > place_in_tar && start.substr(place_in_tar).starts_with("ustar"));
}

/// Says what a file is that no reader takes.
void refuse_other_kinds(const input_stream& in) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kinds{
      {{"\x89HDF", "an HDF5 file; export the matrix from it"},
       {"\xD0\xCF\x11\xE0", "a spreadsheet; save it as CSV"},
       {"# Created by Octave", "in Octave's own text format; save it with -v7"},
       {"Octave-1-", "in Octave's own binary format; save it with -v7"},
       {"Mat Object:",
        "PETSc's printout of a matrix, which is rounded; save it with -mat_view binary"},
       {"%%NVAMG", "in AmgX's binary format; save it as Matrix Market"},
       {"version https://git-lfs", "a pointer of Git LFS; fetch the file with git lfs pull"}}};
  for (const auto& [signature, kind] : kinds)
    if (in.start().starts_with(signature)) fail(in, "this is {}", kind);
  const bool is_utf16 = in.start().starts_with("\xFF\xFE") || in.start().starts_with("\xFE\xFF");
  if (!is_utf16 && has(in.start().substr(0, 512), "\0"sv))
    fail(in, "this is a binary file, but not MATLAB's, NumPy's, PETSc's or an archive");
}

/// The words of the comment with which AmgX says what follows the entries. None without it.
std::vector<std::string> amgx_words(std::string_view start) {
  const std::size_t place = start.substr(0, 4096).find("%%AMGX");
  if (place == std::string_view::npos) return {};
  start.remove_prefix(place);
  const auto words = words_of(start.substr(0, start.find_first_of("\r\n")));
  return {words.begin(), words.end()};
}

/// Each has the matrix's rows, and may have their number in front.
void read_amgx_vectors(input_stream& in, const std::vector<std::string>& names,
                       std::vector<item>& items) {
  std::vector<double> all;
  while (const auto line = in.next_line())
    for (const std::string_view word : words_of(line->substr(0, line->find('%')))) {
      const std::optional<double> value = number_in(word);
      if (!value) fail(in, "{} in AmgX's vectors is not a number", excerpt(word));
      all.push_back(*value);
    }
  const int64_t n = size_of(items.front().value).rows;
  const int64_t each = std::ssize(all) / std::ssize(names);
  const bool counted = each == n + 1 && all.front() == static_cast<double>(n);
  if (each * std::ssize(names) != std::ssize(all) || (each != n && !counted))
    fail(in, "the line %%AMGX promises {} real vectors of {} values, but {} follow the entries",
         names.size(), n, all.size());
  auto end = all.begin();
  for (const std::string& name : names) {
    end += each;
    items.push_back({name, name == "rhs" ? role::right_hand_side : role::guess,
                     host_matrix<double>::dense(n, 1, {end - n, end})});
  }
}

std::vector<item> read_matrix_market_items(input_stream& in, const request& wanted) {
  detail::matrix_market_dialect dialect{.base = wanted.base.value_or(index_base::one)};
  if (wanted.role == role::matrix)
    dialect.advice_on_zero = "; if the file counts from 0, give --index-base 0";
  const std::vector<std::string> words = amgx_words(in.start());
  for (const std::string& word : words) {
    if (word == "diagonal" || number_in(word).value_or(1) != 1)
      fail(in, "this is AmgX's format with blocks or a separate diagonal; save it without those");
    if (word == "base0") dialect.base = index_base::zero;
  }
  std::vector<std::string> vectors;
  for (const char* name : {"rhs", "solution"})
    if (std::ranges::count(words, name) > 0) vectors.emplace_back(name);
  dialect.goes_on = !vectors.empty();

  std::vector<item> items;
  items.push_back(
      {"A", dialect.goes_on ? role::matrix : role::other, detail::read_matrix_market(in, dialect)});
  if (dialect.goes_on) read_amgx_vectors(in, vectors, items);
  return items;
}

std::vector<item> only(any_matrix value) {
  std::vector<item> items;
  items.push_back({"A", role::other, std::move(value)});
  return items;
}

}  // namespace

#ifndef CLSOLVE_WITH_MATIO
std::vector<item> read_matlab(const input_stream& in, const std::filesystem::path& /*path*/) {
  fail(in, "this is a MATLAB file, but this clsolve was built without matio");
}
#endif
#ifndef CLSOLVE_WITH_LIBARCHIVE
std::vector<item> read_archive(input_stream& in, const request& /*wanted*/) {
  fail(in, "this is an archive, but this clsolve was built without libarchive");
}
#endif

role role_by_name(std::string_view name) {
  return name == "b" || name == "rhs" ? role::right_hand_side : role::other;
}

format format_of(std::string_view start) {
  if (start.starts_with("\x93NUMPY")) return format::npy;
  if (start.starts_with("MATLAB ") && has(start.substr(0, 32), "MAT-file")) return format::matlab;
  if (is_archive(start)) return format::archive;
  if (is_petsc_binary(start)) return format::petsc;
  if (is_harwell_boeing(start)) return format::harwell_boeing;
  return is_matrix_market(start) ? format::matrix_market : format::text;
}

std::vector<item> read_stream(input_stream& in, const request& wanted) {
  switch (format_of(in.start())) {
    case format::matrix_market: return read_matrix_market_items(in, wanted);
    case format::harwell_boeing: return read_harwell_boeing(in);
    case format::npy: return only(matrix_of(in, read_npy(in)));
    case format::petsc: return read_petsc_binary(in);
    case format::archive: return read_archive(in, wanted);
    case format::matlab: fail(in, "a MATLAB file cannot be compressed or piped; unpack it first");
    case format::text: break;
  }
  refuse_other_kinds(in);
  return only(read_text(in, wanted));
}

std::vector<item> read_items(const std::filesystem::path& path, const request& wanted) {
  input_stream in(path);
  const format found = format_of(in.start());
  // MATLAB's version 4 has no signature.
  const bool is_matlab =
      found == format::matlab ||
      (found == format::text && path.extension() == ".mat" && has(in.start().substr(0, 4), "\0"sv));
  std::error_code unknown;
  const bool is_plain =
      in.max_bytes() == static_cast<int64_t>(std::filesystem::file_size(path, unknown));
  std::vector<item> items = is_matlab && is_plain ? read_matlab(in, path) : read_stream(in, wanted);
  if (items.empty()) fail_at(in, 0, "the file holds no matrix or vector of numbers");
  return items;
}

}  // namespace clsolve::files
