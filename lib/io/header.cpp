#include "io/header.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/numbers.hpp"
#include "io/symmetry.hpp"

namespace clsolve::detail {
namespace {

using namespace std::string_view_literals;

// Each is in the order of its enumeration.
constexpr std::array object_names{"matrix"sv, "vector"sv};
constexpr std::array format_names{"coordinate"sv, "array"sv};
constexpr std::array field_names{"real"sv, "integer"sv, "complex"sv, "pattern"sv};
constexpr std::array symmetry_names{"general"sv, "symmetric"sv, "skew-symmetric"sv, "hermitian"sv};

template <class Enum>
Enum read_keyword(scanner& in, std::string_view what, const auto& names) {
  const auto word = in.word(what);
  const auto keyword = lower_case(word);
  const auto found = std::ranges::find(names, keyword == "double" ? "real"sv : keyword);
  if (found == names.end())
    in.fail("unknown {} {}; use one of {}", what, excerpt(word), fmt::join(names, ", "));
  return static_cast<Enum>(found - names.begin());
}

matrix_field read_field(scanner& in) {
  if (std::ranges::count(symmetry_names, lower_case(in.peek())) > 0)
    in.fail("the banner lacks its field; before {} put one of {}", excerpt(in.peek()),
            fmt::join(field_names, ", "));
  return read_keyword<matrix_field>(in, "field", field_names);
}

std::int64_t array_entries(const file_size& size, matrix_symmetry symmetry) {
  if (symmetry == matrix_symmetry::general) return size.rows * size.cols;
  const auto side = size.rows - first_stored_row(symmetry, 0);
  return side * (side + 1) / 2;
}

}  // namespace

std::string_view name(matrix_field field) {
  return field_names.at(static_cast<std::size_t>(field));
}

std::string_view name(matrix_symmetry symmetry) {
  return symmetry_names.at(static_cast<std::size_t>(symmetry));
}

std::string to_string(const banner& kind) {
  return fmt::format("%%MatrixMarket {} {} {} {}",
                     object_names.at(static_cast<std::size_t>(kind.object)),
                     format_names.at(static_cast<std::size_t>(kind.format)), name(kind.field),
                     name(kind.symmetry));
}

std::string_view conflict(const banner& kind) {
  using enum matrix_symmetry;
  if (kind.object == file_object::vector && kind.symmetry != general)
    return "a vector has no symmetry; use general";
  if (kind.field != matrix_field::pattern) return {};
  if (kind.format == file_format::array)
    return "a pattern cannot be a dense array; use the sparse coordinate format";
  if (kind.symmetry == skew_symmetric || kind.symmetry == hermitian)
    return "a pattern has no values to negate or conjugate; use symmetric or general";
  return {};
}

banner read_banner(scanner& in) {
  if (!in.skip_blank_lines()) in.fail("the file is empty");
  if (looks_like_number(in.peek())) return {};

  const auto first = in.word("banner");
  if (const auto tag = lower_case(first); tag != "%%matrixmarket" && tag != "%matrixmarket")
    in.fail(
        "the file starts with {}; it should start with a banner such as '%%MatrixMarket matrix "
        "coordinate real general', or hold only numbers, one to a line",
        excerpt(first));
  const banner kind{read_keyword<file_object>(in, "object", object_names),
                    read_keyword<file_format>(in, "format", format_names), read_field(in),
                    read_keyword<matrix_symmetry>(in, "symmetry", symmetry_names)};
  in.end_line("the five words of the banner");
  if (const auto cause = conflict(kind); !cause.empty()) in.fail("{}", cause);
  return kind;
}

file_size read_size(scanner& in, const banner& kind) {
  if (!in.skip_comments()) in.fail("the file ends before the size line");
  const bool matrix = kind.object == file_object::matrix;
  const bool coordinate = kind.format == file_format::coordinate;
  file_size size;
  size.rows = in.integer("number of rows", 0, max_index);
  size.cols = matrix ? in.integer("number of columns", 0, max_index) : 1;
  size.entries = coordinate ? in.integer("number of entries", 0, max_index)
                            : array_entries(size, kind.symmetry);
  in.end_line(fmt::format("the numbers of rows{}{}", matrix ? " and columns" : "",
                          coordinate ? " and entries" : ""));

  if (kind.symmetry != matrix_symmetry::general && size.rows != size.cols)
    in.fail("a {} matrix must be square, not {} by {}", name(kind.symmetry), size.rows, size.cols);
  // An entry takes at least a digit and a line ending.
  if (const auto bytes = in.input().max_bytes(); bytes && size.entries > *bytes / 2)
    in.fail("the file is too short to hold {} entries; it is cut short or the size line is wrong",
            size.entries);
  in.input().check_size(size.rows, size.cols, size.entries);
  return size;
}

}  // namespace clsolve::detail
