#pragma once

#include <clsolve/matrix_market.hpp>

#include <cstdint>
#include <string>
#include <string_view>

#include "io/scanner.hpp"

namespace clsolve::detail {

enum class file_object { matrix, vector };
/// `bare` is a column of numbers with no banner and no size line.
enum class file_format { coordinate, array, bare };

/// The first line of a Matrix Market file.
struct banner {
  file_object object = file_object::matrix;
  file_format format = file_format::bare;
  matrix_field field = matrix_field::real;
  matrix_symmetry symmetry = matrix_symmetry::general;
};

/// The size line. `entries` counts the lines of data that follow it.
struct file_size {
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::int64_t entries = 0;
};

std::string_view name(matrix_field field);
std::string_view name(matrix_symmetry symmetry);
std::string to_string(const banner& kind);

/// Why the format forbids this combination of words. Empty if it does not.
std::string_view conflict(const banner& kind);

/// Leaves the first line of a bare file unread.
banner read_banner(scanner& in);

/// Refuses sizes that are past the limits or that the file is too short to hold.
file_size read_size(scanner& in, const banner& kind);

}  // namespace clsolve::detail
