#pragma once

#include "files/builder.hpp"

namespace clsolve::files {

std::size_t bytes_of(scalar_type type);
bool is_complex(scalar_type type);
/// As `--scalar-type` takes it.
std::string_view name_of(scalar_type type);

/// From big-endian bytes. Quadruple precision is rounded to double.
numbers scalars_in(std::string_view bytes, scalar_type type);

/// How well each of two types of one width explains some bytes.
struct type_evidence {
  /// The bits that it takes to spell out their distinct values. The right type gives simple ones.
  double cost_as_real = 0;
  double cost_as_complex = 0;
  /// If all the second halves are zero, each reading is only a rescaling of the other.
  bool has_second_halves = false;
};

/// For scalars of 8 or 16 bytes, which may be real numbers or complex ones of half the precision.
type_evidence weigh_types(const std::vector<std::string_view>& arrays, std::size_t width);

}  // namespace clsolve::files
