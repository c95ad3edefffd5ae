#pragma once

#include <clsolve/types.hpp>

#include <bit>
#include <cmath>
#include <cstddef>
#include <limits>

namespace clsolve::detail {

/// Extents, offsets and strides.
using extent = std::int64_t;

/// Pivots, statuses and the library's own sparse storage hold indices in 32 bits.
constexpr extent max_index = std::numeric_limits<std::int32_t>::max();

/// The multiply-adds that take as long as reading an element from memory to use it once.
constexpr extent element_work = 16;

constexpr extent ceil_div(extent a, extent b) { return (a + b - 1) / b; }
constexpr extent round_up(extent a, extent multiple) { return ceil_div(a, multiple) * multiple; }
constexpr std::size_t to_size(extent count) { return static_cast<std::size_t>(count); }

/// The number of the first row and column.
constexpr std::int32_t first_index(index_base base) { return base == index_base::one ? 1 : 0; }

constexpr bool is_scalar(element_type type) { return type <= element_type::complex_double; }
constexpr bool is_double(element_type type) {
  return type == element_type::float64 || type == element_type::complex_double;
}
constexpr element_type real_type(element_type type) {
  return is_double(type) ? element_type::float64 : element_type::float32;
}

constexpr element_type single_type(element_type type) {
  return is_complex(type) ? element_type::complex_float : element_type::float32;
}

constexpr int size_of(element_type type) {
  if (!is_scalar(type)) return type == element_type::int64 ? 8 : 4;
  return (is_double(type) ? 8 : 4) * (is_complex(type) ? 2 : 1);
}

/// Calls `visit` with a zero of the scalar type.
template <class Visitor>
auto with_scalar_type(element_type type, Visitor visit) {
  switch (type) {
    case element_type::float32: return visit(float{});
    case element_type::float64: return visit(double{});
    case element_type::complex_float: return visit(std::complex<float>{});
    default: return visit(std::complex<double>{});
  }
}

template <class T>
bool is_finite(T value) {
  return std::isfinite(std::real(value)) && std::isfinite(std::imag(value));
}

constexpr double epsilon_of(element_type type) {
  return is_double(type) ? std::numeric_limits<double>::epsilon()
                         : double{std::numeric_limits<float>::epsilon()};
}

/// The size whose `leading_bits` a kernel found.
constexpr double from_leading_bits(std::int32_t bits, element_type type) {
  return is_double(type) ? std::bit_cast<double>(std::int64_t{bits} << 32)
                         : double{std::bit_cast<float>(bits)};
}

constexpr double smallest_normal_of(element_type type) {
  return is_double(type) ? std::numeric_limits<double>::min()
                         : double{std::numeric_limits<float>::min()};
}

}  // namespace clsolve::detail
