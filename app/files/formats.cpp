#include "files/formats.hpp"

#include "files/binary.hpp"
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

/// Its text may name an earlier version.
bool is_matlab_7_3(std::string_view start) {
  const std::string_view version = start.substr(std::min<std::size_t>(124, start.size()), 4);
  return version == "\0\2IM"sv || version == "\2\0MI"sv;
}

bool is_archive(std::string_view start) {
  constexpr std::array signatures{"PK\3\4"sv, "BZh"sv, "\xFD\x37zXZ"sv, "\x28\xB5\x2F\xFD"sv};
  constexpr std::size_t place_in_tar = 257;
  return std::ranges::any_of(signatures, [&](auto s) { return start.starts_with(s); }) ||
         (start.size() > place_in_tar && start.substr(place_in_tar).starts_with("ustar"));
}

/// It starts with its version, 1, and the width of an index or a value, each in 64 bits.
bool is_hypre_binary(std::string_view start) {
  std::vector<double> header;
  append_numbers(start.substr(0, 16), {'u', 8, std::endian::little}, header);
  return header.size() == 2 && header[0] == 1 &&
         (header[1] == 4 || header[1] == 8 || header[1] == 16);
}

/// Bulk data has a card on each line, whose name comes first.
bool is_nastran_dmig(std::string_view start) {
  const std::string top = '\n' + lower_case(start.substr(0, 1 << 16));
  return std::ranges::any_of(std::array{"\ndmig  ", "\ndmig*", "\ndmig,", "\ndmig\t"},
                             [&](const char* card) { return has(top, card); });
}

/// Says what a file is that no reader takes.
void refuse_other_kinds(const input_stream& in) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kinds{
      {{"\x89HDF", "an HDF5 file; export the matrix from it"},
       {"\xD0\xCF\x11\xE0", "a spreadsheet; save it as CSV"},
       {"Octave-1-", "in Octave's own binary format; save it with -v7"},
       {"Mat Object:",
        "PETSc's printout of a matrix, which is rounded; save it with -mat_view binary"},
       {"%%NVAMG", "in AmgX's binary format; save it as Matrix Market"},
       {"version https://git-lfs", "a pointer of Git LFS; fetch the file with git lfs pull"}}};
  for (const auto& [signature, kind] : kinds)
    if (in.start().starts_with(signature)) fail(in, "this is {}", kind);
  if (is_hypre_binary(in.start()))
    fail(in,
         "this is in hypre's binary format; save it as text, with HYPRE_IJMatrixPrint or "
         "HYPRE_IJVectorPrint");
  const bool is_utf16 = in.start().starts_with("\xFF\xFE") || in.start().starts_with("\xFE\xFF");
  if (!is_utf16 && has(in.start().substr(0, 512), "\0"sv))
    fail(in, "this is a binary file, but not MATLAB's, NumPy's, PETSc's or an archive");
  if (is_nastran_dmig(in.start()))
    fail(in, "this is Nastran's DMIG input; convert the matrix to Matrix Market");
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
  detail::matrix_market_dialect dialect;
  if (wanted.role == role::matrix) {
    dialect.base = wanted.options.base.value_or(index_base::one);
    dialect.advice_on_zero = "; if the file counts from 0, give --index-base 0";
  }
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
  items.front().is_whole_file = !dialect.goes_on;
  if (dialect.goes_on) read_amgx_vectors(in, vectors, items);
  return items;
}

std::vector<item> only(item one) {
  std::vector<item> items;
  items.push_back(std::move(one));
  return items;
}

/// Deflate's best ratio is allowed while that stays moderate, since an array of zeros has it, and
/// each of its bytes may become a double.
detail::unpacking_rule unpacking_rule_for(const reading_options& options) {
  const auto limit = [asked = options.most_unpacked](int64_t stored) {
    constexpr int64_t mib = 1 << 20;
    return std::max(asked, std::min(8 * mib + 8 * detail::best_deflate_ratio * stored,
                                    256 * mib + 100 * stored));
  };
  return {limit, "; if that is intended, give --max-unpacked SIZE"};
}

}  // namespace

#ifndef CLSOLVE_WITH_MATIO
std::vector<item> read_matlab_7_3(const input_stream& in, const std::filesystem::path& /*path*/) {
  fail(in,
       "this is a MATLAB file of version 7.3, but this clsolve was built without matio; save "
       "it with -v7");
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

item variable_item(const std::string& name, stored_matrix value) {
  const bool is_nested = std::ranges::count(name, '.') > 1;
  const role own = is_nested ? role::other : role_by_name(name.substr(name.find('.') + 1));
  // `Problem` is the struct of the SuiteSparse collection.
  return {name, name == "Problem.A" ? role::matrix : own, std::move(value)};
}

item array_of_many_dimensions(const std::string& name, std::size_t dimensions) {
  return {
      name, role::other, {}, fmt::format("it has {} dimensions, but a matrix has 2", dimensions)};
}

format format_of(std::string_view start) {
  if (start.starts_with("\x93NUMPY")) return format::npy;
  if (is_matlab_7_3(start)) return format::matlab_7_3;
  if (is_matlab_5(start)) return format::matlab_5;
  if (is_archive(start)) return format::archive;
  if (is_petsc_binary(start)) return format::petsc;
  if (is_matlab_4(start)) return format::matlab_4;
  if (is_harwell_boeing(start)) return format::harwell_boeing;
  if (is_matrix_market(start)) return format::matrix_market;
  if (is_octave_text(start)) return format::octave;
  return is_matlab_script(start) ? format::matlab_script : format::text;
}

std::vector<item> read_stream(input_stream& in, const request& wanted) {
  switch (format_of(in.start())) {
    case format::matrix_market: return read_matrix_market_items(in, wanted);
    case format::harwell_boeing: return read_harwell_boeing(in);
    case format::npy: return only({.value = matrix_of(in, read_npy(in)), .is_whole_file = true});
    case format::petsc: return read_petsc_binary(in, wanted.options.scalar);
    case format::archive: return read_archive(in, wanted);
    case format::matlab_4: return read_matlab_4(in);
    case format::matlab_5: return read_matlab_5(in);
    case format::matlab_7_3:
      fail(in, "a MATLAB file of version 7.3 cannot be compressed or piped; unpack it first");
    case format::matlab_script: return read_matlab_script(in);
    case format::octave: return read_octave_text(in);
    case format::text: break;
  }
  refuse_other_kinds(in);
  return only(read_text(in, wanted));
}

std::vector<item> read_items(const std::filesystem::path& path, const request& wanted) {
  input_stream in(path, unpacking_rule_for(wanted.options));
  std::error_code unknown;
  const bool is_plain =
      in.max_bytes() == static_cast<int64_t>(std::filesystem::file_size(path, unknown));
  std::vector<item> items = is_plain && format_of(in.start()) == format::matlab_7_3
                                ? read_matlab_7_3(in, path)
                                : read_stream(in, wanted);
  if (items.empty()) fail_at(in, 0, "the file holds no matrix or vector of numbers");
  return items;
}

}  // namespace clsolve::files
