#pragma once

#include <clsolve/detail/export.hpp>
#include <clsolve/version.hpp>

#include <complex>
#include <cstdint>
#include <type_traits>

// OpenCL's handle types, declared here so that the caller chooses which OpenCL header to include.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
struct _cl_command_queue;
struct _cl_context;
struct _cl_device_id;
struct _cl_event;
struct _cl_mem;
using cl_command_queue = _cl_command_queue*;
using cl_context = _cl_context*;
using cl_device_id = _cl_device_id*;
using cl_event = _cl_event*;
using cl_mem = _cl_mem*;
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace clsolve {

/// What a device buffer can hold: the four scalar types, then the three index types.
enum class element_type { float32, float64, complex_float, complex_double, int32, uint32, int64 };

/// Which of a matrix's directions is contiguous in memory.
enum class layout { column_major, row_major };

/// The number of the first row and column.
enum class index_base { zero, one };

namespace detail {

template <class T>
constexpr element_type element_type_of() {
  using plain = std::remove_const_t<T>;
  if constexpr (std::is_same_v<plain, float>) {
    return element_type::float32;
  } else if constexpr (std::is_same_v<plain, double>) {
    return element_type::float64;
  } else if constexpr (std::is_same_v<plain, std::complex<float>>) {
    return element_type::complex_float;
  } else if constexpr (std::is_same_v<plain, std::complex<double>>) {
    return element_type::complex_double;
  } else if constexpr (std::is_same_v<plain, std::uint32_t>) {
    return element_type::uint32;
  } else {
    static_assert(std::is_integral_v<plain> && std::is_signed_v<plain> && sizeof(plain) >= 4,
                  "elements are float, double, their std::complex, int32, uint32 or int64");
    return sizeof(plain) == 4 ? element_type::int32 : element_type::int64;
  }
}

constexpr bool is_complex(element_type type) {
  return type == element_type::complex_float || type == element_type::complex_double;
}

/// `T` without const. As a parameter's type it is not deduced, so arguments convert to it.
template <class T>
using value_t = std::remove_const_t<T>;

/// Enables a conversion that at most adds const.
template <class From, class To>
using if_converts = std::enable_if_t<std::is_same_v<To, From> || std::is_same_v<To, const From>>;

}  // namespace detail
}  // namespace clsolve
