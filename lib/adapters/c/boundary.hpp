#pragma once

// What every C function does: check and convert its arguments, and turn exceptions into a status.

#include <clsolve/clsolve.h>
#include <clsolve/dense.hpp>

#include "adapters/named/factors.hpp"
#include "adapters/named/refuse.hpp"

struct clsolve_options {
  clsolve::named_options values;
};
struct clsolve_context {
  clsolve::context ctx;
};
struct clsolve_matrix {
  clsolve::adapters::for_any_scalar<clsolve::host_matrix> a;
  /// Whether its values are in the order that the caller gave them in.
  bool has_given_order = false;
};

namespace clsolve::adapters {

/// The status of the exception that is being handled. It keeps the message.
int status_of_exception() noexcept;

template <class Work>
int guarded(const Work& work) noexcept {
  try {
    work();
    return CLSOLVE_SUCCESS;
  } catch (...) {
    return status_of_exception();
  }
}

template <class T>
T* non_null(T* pointer, std::string_view what) {
  if (pointer == nullptr) refuse("{} is a null pointer", what);
  return pointer;
}

/// Sets `*handle` to a new copy of what `make` returns, or to null if that throws.
template <class Handle, class Make>
int created(Handle** handle, const Make& make) noexcept {
  return guarded([&] {
    *non_null(handle, "the place for the new handle") = nullptr;
    *handle = new Handle{make()};  // NOLINT(bugprone-unhandled-exception-at-new)
  });
}

const named_options& settings_of(const clsolve_options* options);

/// The place of `value` among `count` constants from `first` on.
int place_among(int value, int first, int count, std::string_view what);
layout layout_of(int value);
operation operation_of(int value);
/// Refuses what a negative number becomes as a `size_t`.
std::int64_t extent_of(std::size_t value, std::string_view what);

/// Refuses columns on the host that do not suit a matrix of this order.
void check_arrays(std::int64_t order, std::int64_t rows, std::int64_t cols, const void* b,
                  const void* x);

/// The three arguments that describe a matrix or a vector in a buffer.
struct operand {
  cl_mem memory;
  std::size_t offset;
  std::size_t ld;

  template <class T>
  matrix_view<T> matrix(int order, std::size_t rows, std::size_t cols) const {
    const bool by_rows = layout_of(order) == layout::row_major;
    const std::int64_t m = extent_of(rows, "a number of rows");
    const std::int64_t n = extent_of(cols, "a number of columns");
    const std::int64_t step = extent_of(ld, "a leading dimension");
    if (step < (by_rows ? n : m))
      refuse("the leading dimension of a {} by {} matrix cannot be {}", m, n, step);
    return matrix_view<T>::strided(memory, m, n, by_rows ? step : 1, by_rows ? 1 : step,
                                   extent_of(offset, "an offset"));
  }

  template <class T>
  vector_view<T> vector(std::size_t size) const {
    if (ld == 0) refuse("a vector's increment cannot be 0");
    return vector_view<T>::strided(memory, extent_of(size, "a length"),
                                   extent_of(ld, "an increment"), extent_of(offset, "an offset"));
  }
};

}  // namespace clsolve::adapters
